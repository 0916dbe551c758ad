// What a view that keeps only buckets of a time column can say about the column itself.
#pragma once

#include "expr/guard.h"
#include "expr/time/range.h"
#include "pg/memory.h"

namespace mvrewrite {

// A column of the view that has one value for all the table rows behind a view row.
struct KeyColumn {
    Node *definition; // over the query's tables, as the view's last refresh computed it
    Var *column;      // what the rewritten query reads; varattno is the view's column number
};

// A range on a time column, cut at the bucket boundaries. The parts are disjoint, and together
// hold exactly the rows that pass the `bounds`.
struct TimeSplit {
    List *bounds; // the query's conjuncts that this replaces
    List *whole;  // conjuncts over the view's columns: the buckets that lie wholly in the range
    List *edges;  // none, one or two Lists of conjuncts over the raw column: the ragged ends
};

namespace chrono {

struct TimeKey;

// A view as its last refresh left it.
struct StoredView {
    Oid oid;
    const char *zone; // the refresh's TimeZone, or null if the view depends on none
    std::span<const ColumnRange> ranges;
};

} // namespace chrono

// Expressions come in the form of expr/fold.h. Each method adds to `guards` what its answer
// assumes, the view's time zone included, and leaves them alone when it fails.
class TimeBuckets {
public:
    // The keys are borrowed, and not looked at before a question about time comes. Without
    // `ranges`, the answers are those for recent times.
    TimeBuckets(Oid view, std::span<const KeyColumn> keys, const char *view_zone,
                std::span<const ColumnRange> ranges = {})
        : view_{view, view_zone, ranges}, columns_(keys) {}

    // An identical expression over the view's columns, if this one is constant within a bucket.
    // The matcher asks bottom up, for each node that it cannot compute from its children, so
    // to_char(at, 'YYYY') and at >= '2024-01-01' are asked, and lower(to_char(...)) is not.
    // A bound with a parameter may fall inside a bucket. Where split() cannot serve it instead, as
    // in a FILTER, `guard_parameters` accepts it under the guard that it does not.
    Node *compute(Node *expression, List *&guards, bool guard_parameters = false) const;

    // Among conjuncts that compute() could not serve as they stand, the bounds on a bucketed
    // column.
    std::optional<TimeSplit> split(List *conjuncts, List *&guards) const;

    // Do rows that agree in all of `expressions` lie in the same bucket of this key?
    bool determines(List *expressions, const KeyColumn &key, List *&guards) const;

private:
    std::span<const chrono::TimeKey> keys() const;
    Node *from_buckets(Node *expression, List *&guards, bool guard_parameters) const;

    chrono::StoredView view_;
    std::span<const KeyColumn> columns_;
    mutable std::optional<std::span<const chrono::TimeKey>> keys_;
};

// Evaluates a GuardKind::TimeZone guard. `view_zone` is the refresh's TimeZone, or null if the view
// does not depend on it; low and high are the range stored under `guard.number`,
// which is 0 if the guard needs none.
bool time_zone_guard_holds(const Guard &guard, const char *view_zone, int64 low, int64 high,
                           ParamListInfo params);

} // namespace mvrewrite
