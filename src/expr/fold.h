// Computing expressions ahead of execution, without raising an error that execution might not
// reach.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// The value of an expression that has no Var, Param, aggregate or sublink. Null if computing it
// raises a data error, or if it calls a function that is not built in: only the server's own can
// be trusted to hold nothing that an error would have to release.
Const *try_evaluate(const Node *expression);

// A copy in canonical form, with the same value and no new error: immutable built-in calls on
// constants are computed, NOT is pushed down, AND and OR are flattened, and constants stand on the
// right of a comparison. The order of AND's and OR's operands is kept. Subqueries are not entered.
Node *fold(const Node *expression, ParamListInfo custom_plan_params = nullptr);

// As fold, for one execution: every parameter and stable built-in call is computed too.
Node *fold_for_execution(const Node *expression, ParamListInfo params);

// Is the value the same throughout one execution, and computable by fold_for_execution at its
// start?
bool is_known_at_start(const Node *expression);

// Might computing it raise an error for some values of its columns?
bool may_raise(const Node *expression);

} // namespace mvrewrite
