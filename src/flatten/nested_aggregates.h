// SELECT k, sum(s) FROM (SELECT k, j, sum(x) AS s FROM t GROUP BY k, j) g GROUP BY k
//   =  SELECT k, sum(x) FROM t GROUP BY k
//
// for sums of sums or counts, and extremes of extremes; count(*) or avg(s) would see the inner
// groups. A view then needs no `j`.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Is the level an aggregate of nothing but the groups of a subquery?
bool aggregates_groups(const Query *level);

// Changes such a level in place, and returns true, if its aggregates allow.
bool merge_aggregates(Query *level);

} // namespace mvrewrite
