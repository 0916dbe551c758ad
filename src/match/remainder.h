// The rows that a view lacks: those outside its filter, and the ragged ends of a time range.
//
//   sum(x)  =  sum over (view WHERE p)  UNION ALL  (table WHERE p IS NOT TRUE)
//
// Not WHERE NOT p, which loses the rows for which p is NULL.
#pragma once

#include "match/filters.h"

namespace mvrewrite {

// Could the tables make up for the uncovered part of the view's filter, and would the view still
// help?
bool remainder_can_cover(const Alignment &alignment, const Filters &filters);

// Adds the remainders to a match that is otherwise complete. `keys` are the view's.
bool add_remainders(const Alignment &alignment, const Filters &filters, const List *keys,
                    Assumptions &assumed, Match &match);

} // namespace mvrewrite
