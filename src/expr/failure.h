// On which values an expression can raise an error, by an allow-list of built-in functions.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// In ascending order.
enum class Failure {
    Never,    // short of the limits of numeric and text, and of the years that a timestamp holds
    Overflow, // as a * b on integers
    Everyday, // as a / b, code::int and all that is not known to be better
};

// Of the node itself, whatever its operands do. One that reads no column fails for every row or for
// none, and does not count.
Failure own_failure(const Node *node);

// The worst in the tree, outside its subqueries.
Failure worst_failure(const Node *tree);

} // namespace mvrewrite
