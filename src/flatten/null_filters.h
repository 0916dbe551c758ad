// SELECT k, sum(x) FROM t WHERE x IS NOT NULL GROUP BY k
//   =  SELECT k, sum(x) FILTER (WHERE x IS NOT NULL) FROM t GROUP BY k
//      HAVING count(*) FILTER (WHERE x IS NOT NULL) > 0
//
// Without the HAVING there would be a group for a k whose every x is NULL. A view that has sum(x)
// and count(x) can then serve, though it cannot filter by x.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Does the level ask that a column which it aggregates be not NULL?
bool filters_aggregated_nulls(const Query *level);

// Changes such a level in place, and returns true, if nothing else relies on that filter.
bool move_null_filters_into_aggregates(Query *level, const Query *statement);

} // namespace mvrewrite
