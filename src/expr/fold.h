// The canonical form of an expression.
#pragma once

#include "expr/evaluate.h"

namespace mvrewrite {

// A copy in canonical form, with the same value and no new error: immutable built-in calls on
// constants are computed, NOT is pushed down, AND and OR are flattened, constants stand on the
// right of a comparison, and sum(CASE WHEN p THEN x END) is sum(x) FILTER (WHERE p). The order of
// AND's and OR's operands is kept. Subqueries are not entered.
Node *fold(const Node *expression, ParamListInfo custom_plan_params = nullptr);

// As fold, for one execution: every parameter and stable built-in call is computed too.
Node *fold_for_execution(const Node *expression, ParamListInfo params);

// As fold, for a WHERE, ON or HAVING clause, where NULL is as good as false. Null if it is true.
Node *fold_filter(const Node *condition, ParamListInfo custom_plan_params = nullptr);

} // namespace mvrewrite
