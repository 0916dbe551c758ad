// What the flattening rules share.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// Applies a change to every SELECT that locks no rows, innermost first. True if any changed.
bool change_levels(Query *statement, FunctionRef<bool(Query *)> change);

// Does the level do nothing but join, filter and project, before any ORDER BY or LIMIT?
bool only_joins_and_filters(const Query *query);

// Could its subquery be joined to the level instead?
bool is_simple_sublink(const SubLink *link);

// The planner keeps a materialized CTE, or a subquery with OFFSET or ORDER BY, apart from its
// reader, and users rely on that to keep a cast or a division away from rows that a filter removes.
// Would merging the two keep that protection?
bool can_remove_fence(const Query *fenced, const Query *reader);

// Moves the range table of `inner`, a subquery of `outer`, to the end of outer's, and adjusts
// inner's expressions to stand in outer.
void merge_range_table(Query *outer, Query *inner);

} // namespace mvrewrite
