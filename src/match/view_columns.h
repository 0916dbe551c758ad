// Computing the query's expressions from the view's columns.
#pragma once

#include "match/alignment.h"
#include "match/time_buckets.h"

namespace mvrewrite {

// What a part of a match has assumed. An attempt that fails restores an earlier value.
struct Assumptions {
    List *guards = NIL;
    SettingSet settings = 0;
    Techniques techniques{};
};

// Where an expression stands.
struct Scope {
    const Equivalences *classes;
    // An outer join may have padded the source: `coalesce(x, 0)` is then 0, and the view's column
    // that stores it is NULL.
    bool padded = false;
    bool is_filter = false; // a conjunct of WHERE, whose time bounds can be split instead
};

class ViewColumns {
public:
    // `keys` are the view's grouping expressions, of the one grouping set in use. The tables in
    // `fetched` are joined back, so that their columns need no view.
    ViewColumns(const Alignment &alignment, const List *keys, const Bitmapset *fetched,
                Assumptions &assumed);

    // An identical expression that reads no mapped table and has one value for all rows behind a
    // row of the view; null if there is none.
    Node *compute(Node *expression, const Scope &scope) const;
    // As compute, where any equal value will do, as for a key of GROUP BY or the argument of min.
    Node *compute_equal(Node *expression, const Scope &scope) const;

    // A column that holds this very expression over aggregates, for each group of the view.
    Node *stored_total(const Node *expression, const Scope &scope) const;
    std::span<const ViewColumn> totals() const { return {totals_.data(), totals_.size()}; }

    // May the column be read under today's settings? If so, the match comes to rely on them.
    bool use(const Node *definition) const;

    const TimeBuckets &time() const { return *time_; }
    std::span<const KeyColumn> time_keys() const { return {time_keys_.data(), time_keys_.size()}; }

    // Why compute failed: the parts that the view lacks.
    void blame(Node *expression, const Scope &scope, Mismatch &mismatch) const;

private:
    struct Key : ViewColumn {
        bool exact; // the rows of a group have identical values in it, not merely equal ones
    };

    void add(Node *definition, Node *value, const List *keys);
    Node *stored(Node *expression, const Scope &scope, bool any_equal) const;
    Node *compute_column(Var *column, const Scope &scope) const;
    Node *compute_parts(Node *expression, const Scope &scope) const;
    Node *compute_test(Node *test, const Scope &scope) const;
    bool is_null_when_padded(const Node *expression) const;

    const Alignment &alignment_;
    const Bitmapset *fetched_;
    Assumptions &assumed_;
    SmallVector<Key, 16> keys_;
    SmallVector<ViewColumn, 16> totals_;
    SmallVector<KeyColumn, 16> time_keys_;
    std::optional<TimeBuckets> time_;
};

} // namespace mvrewrite
