// How functions and operators treat NULL.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A FuncExpr, OpExpr, DistinctExpr, NullIfExpr or ScalarArrayOpExpr, seen as a call of its
// function.
class Call {
public:
    explicit Call(const Node *node);

    List *arguments() const { return arguments_; }

    // NULL for any NULL argument. Never true of a function that returns a set.
    bool is_strict() const;
    // Never NULL without a NULL argument. Being strict does not say so: jsonb -> 'absent' is NULL.
    bool is_total() const;

private:
    const Node *node_;
    Oid function_;
    List *arguments_;
};

// Is the array written out, with an element at least?
bool has_elements(const Node *array);

} // namespace mvrewrite
