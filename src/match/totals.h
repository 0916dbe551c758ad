// The query's aggregates from the view's rows. Each is first turned into a part: its value over the
// table rows behind one row of the view. The parts are then aggregated again, unless every group of
// the query is a single row of the view.
#pragma once

#include "expr/aggregates.h"
#include "match/view_columns.h"

namespace mvrewrite {

class Totals {
public:
    Totals(const Alignment &alignment, const ViewColumns &columns, const Scope &scope,
           Assumptions &assumed);

    // How many rows of the view make one group of the query.
    enum class Grain { One, AtMostOne, Many };

    // With `null_as_zero` the caller turns a NULL sum into 0, so the result may be either.
    Node *derive(const Aggref *call, Grain grain, bool null_as_zero = false);

    // The number of table rows behind a row of the view; null if it is not stored.
    Node *row_count() { return stored(AggregateKind::Count, nullptr, nullptr, NIL); }
    // Has a result taken for granted that there is at least one? Not so without GROUP BY.
    bool assumes_rows() const { return assumes_rows_; }

    // Why derive failed: what the view lacks.
    void blame(const Aggref *call, Mismatch &mismatch);

private:
    struct Stored {
        const Aggref *call;
        AggregateKind kind;
        Node *argument;   // without casts that widen an integer; null for a count
        List *conditions; // what a row must pass to count
        Node *value;
        bool zero_for_null;
    };

    // Parts. Only rows that pass `conditions` count, and a part over no rows is NULL, or 0 for a
    // count. Sums of integers and numerics may have any of those types.
    Node *stored(AggregateKind kind, const Aggref *call, Node *argument, List *conditions,
                 bool null_as_zero = false);
    Node *count(List *conditions);
    Node *count_of_nulls(List *conditions);
    Node *sum(Node *argument, List *conditions, bool null_as_zero = false);
    Node *sum_of_key(Node *value, List *conditions);
    Node *sum_of_opposite(Node *operand, List *conditions, bool null_as_zero);
    Node *sum_of_choice(const CaseExpr *choice, List *conditions);
    Node *sum_of_arithmetic(const OpExpr *operation, List *conditions);
    Node *sum_of_squares(Node *argument, List *conditions);
    Node *extreme(const Aggref *call, Node *argument, List *conditions);

    Node *derive_parts(const Aggref *call, bool null_as_zero);
    Node *derive_variance(AggregateKind kind, Node *argument, List *conditions);
    Node *derive_from_keys(const Aggref *call);
    Node *derive_from_lone_row(const Aggref *call);
    Node *total(Node *part, Oid type) const;
    Node *total_count(List *conditions);

    Node *computed(Node *expression);
    Node *only_if(List *conditions, Node *part);
    Node *per_arm(const CaseExpr *choice, FunctionRef<Node *(Node *)> part_of);
    bool counts_padded_rows(const List *conditions) const;
    bool is_unique(Node *argument) const;

    const Alignment &alignment_;
    const ViewColumns &columns_;
    Scope scope_;
    Assumptions &assumed_;
    SmallVector<Stored, 12> stored_;
    Grain grain_ = Grain::Many;
    bool assumes_rows_ = false;
};

// The condition under which an aggregate does not skip a row.
Node *is_not_null(Node *argument);
Node *without_widening(Node *argument);
bool is_zero(const Node *expression);

} // namespace mvrewrite
