// What the flattening rules share.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// Applies a change to every SELECT that locks no rows, innermost first. True if any changed.
bool change_levels(Query *statement, FunctionRef<bool(Query *)> change);

// Does the level do nothing but join, filter and project, before any ORDER BY or LIMIT?
bool only_joins_and_filters(const Query *query);

// Does it do nothing after GROUP BY and HAVING but project?
bool is_plain_aggregate(const Query *query);
// And has it keys, in which all rows of a group are identical?
bool has_exact_groups(const Query *query);

// The subquery that is all that the level aggregates; null if there is none, or if the level cannot
// be analysed as a statement of its own.
const Query *aggregated_subquery(const Query *level);

// Could its subquery be joined to the level instead?
bool is_simple_sublink(const SubLink *link);

// The conjuncts of WHERE and of every ON.
List *join_tree_conditions(const Query *level);

// A sublink or its negation, which as a conjunct the planner can make a join of.
bool is_sublink_test(const Node *condition);

// Could a condition anywhere in it raise an error, if it were put to other rows than the planner
// would put it to?
bool has_risky_condition(const Query *query);

// The planner keeps a materialized CTE, or a subquery with OFFSET or ORDER BY, apart from its
// reader, and users rely on that to keep a cast or a division away from rows that a filter removes.
// Would merging the two keep that protection?
bool can_remove_fence(const Query *fenced, const Query *reader);

// Moves the range table of `inner`, a subquery of `outer`, to the end of outer's, and adjusts
// inner's expressions to stand in outer.
void merge_range_table(Query *outer, Query *inner);

} // namespace mvrewrite
