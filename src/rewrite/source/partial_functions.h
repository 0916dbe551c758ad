// Expressions that fail on everyday values, as 1 / 0 and 'x'::int do, and not only on overflow.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Does a row meet such an expression anywhere in the tree?
bool has_partial_function(const Node *tree);

} // namespace mvrewrite
