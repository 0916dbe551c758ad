// The bucket boundary next to a bound: computed at once for a constant, and otherwise by SQL
// functions of the extension, when the statement runs.
#pragma once

#include "expr/time/reading.h"

namespace mvrewrite::chrono {

// The buckets of a column, and the form in which a boundary is wanted.
struct Ruler {
    Cells cells;
    Micros resolution = 1;    // of the column
    bool of_instants = false; // the column is a timestamptz

    bool on_clock = false; // as the cells' clock reads it
    Micros plus = 0;
    Micros unit = 1; // for a bigint: it counts these, rounded up

    // The first time that is past `bound`: it passes > and >=, and fails < and <=. Where a bound of
    // another type leaves a doubt, a time well inside the range.
    Micros threshold(Micros bound, Oid bound_type, int strategy) const;

    // The boundary nearest to the threshold such that all times on its inner side pass the bound.
    // Nothing for > infinity.
    std::optional<Micros> boundary(Micros bound, Oid bound_type, int strategy) const;

    Datum output(Micros boundary, Oid type) const;
};

// Can Ruler work on this bound now, for all executions?
bool is_fixed_bound(const Ruler &ruler, const Node *bound);

// Ruler::boundary as an expression of a time type or bigint; NULL where there is none.
Node *boundary_expression(const Ruler &ruler, Node *bound, int strategy, Oid type);

// `value`, a time, except that the planner estimates selectivities as if it were `estimate`.
Node *estimated_as(Node *value, Micros estimate);

// The bodies of the SQL functions.
Datum compute_boundary(FunctionCallInfo fcinfo);
Node *support_estimate(Node *request);

} // namespace mvrewrite::chrono
