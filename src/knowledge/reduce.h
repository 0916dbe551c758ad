// Simpler expressions with the same value, over rows of which something is known.
//
//     x IS [NOT] NULL           a constant, if x is never or always NULL
//     coalesce(n, x, y)         x, if n is always NULL and x never
//     count(x)                  count(*), if x is never NULL
//     a IS NOT DISTINCT FROM b  a = b, if neither is ever NULL; in a filter, if one is not
//     a column                  its literal, if its source has one
//
// Each function returns its argument itself if nothing applies. A result has the type, typmod and
// collation of the original, and is not folded.
#pragma once

#include "knowledge/facts.h"

namespace mvrewrite {

struct Reduction {
    const Facts *rows;                      // null leaves all but aggregates alone
    const Facts *aggregate_input = nullptr; // null leaves aggregates alone
};

Node *reduce(Node *expression, const Reduction &facts);
Node *reduce_filter(Node *condition, const Reduction &facts);

// A quick test: if false, neither of the above would change the tree.
bool may_reduce(const Node *tree, const Facts &rows);

// Does the value still depend on the row once constants are folded?
bool varies(const Node *expression);

} // namespace mvrewrite
