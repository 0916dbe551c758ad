// Computing expressions ahead of execution, without raising an error that execution might not
// reach.
#pragma once

#include "expr/stability.h"

namespace mvrewrite {

// The value of an expression that has no Var, Param, aggregate or sublink. Null if computing it
// raises an error, or if it calls a function that is not compiled into the server: only those can
// be trusted to hold nothing that an error would have to release.
Const *try_evaluate(const Node *expression);

// try_evaluate adds the settings that its results depend on; even some immutable functions read
// one.
inline SettingSet settings_evaluated = 0;

inline bool is_null(const Node *expression) {
    return is<Const>(expression) && as<Const>(expression)->constisnull;
}

// Is the node itself, whatever its children are, one that try_evaluate can compute? With
// `immutable`, does its value also depend on nothing but theirs?
bool can_evaluate_node(const Node *node, bool immutable);

// Is the value the same throughout one execution, and computable at its start?
bool is_known_at_start(const Node *expression);

// Might the node raise an error of its own, whatever its operands are?
bool may_raise_itself(const Node *node);
// Might computing it raise an error for some values of its columns?
bool may_raise(const Node *expression);
// The same, leaving out the parts that read no column and so fail for every row or for none.
bool may_raise_by_row(const Node *expression);

// What the planner orders the conditions of a scan by.
Cost cost_to_test(const Node *condition);

} // namespace mvrewrite
