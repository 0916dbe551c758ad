// a JOIN (SELECT k, sum(x) AS s FROM t WHERE k > 5 GROUP BY k HAVING sum(x) > 0) g
//   =  a JOIN (SELECT k, sum(x) AS s FROM t GROUP BY k) g ON g.k > 5 AND g.s > 0
//
// for conditions on the subquery's outputs; WHERE x > 5 would change the sums. A view that holds
// the join can then be filtered like any other.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A copy of the level in the second spelling. Adds the subqueries that have lost a condition to
// `lifted`.
Query *with_filters_lifted(const Query *level, Bitmapset *&lifted);

} // namespace mvrewrite
