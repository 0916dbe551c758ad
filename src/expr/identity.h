// When equal values are the same value. 1.5 equals 1.50, 0 equals -0 and '1 month' equals
// '30 days', yet an expression can tell each pair apart.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Are any two values of the expression that its type's default equality calls equal identical?
// True of integers, of text under a deterministic collation, and of numeric(p,s) or char(n).
bool equal_is_identical(const Node *expression);

// If `condition` is an equality that, where true, lets either operand stand for the other in any
// expression, the two operands; a constant comes second, converted to the other's type and typmod.
std::optional<std::pair<Node *, Node *>> identical_operands(const Node *condition);

} // namespace mvrewrite
