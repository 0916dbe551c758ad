// SELECT k, sum(x) FROM (a UNION ALL b) u GROUP BY k
//   =  SELECT k, sum(s)
//      FROM (SELECT k, sum(x) AS s FROM a GROUP BY k UNION ALL ... FROM b ...) u GROUP BY k
//
// for aggregates that roll up; count(DISTINCT x) would count a value in both arms twice. Each arm
// can then use a view of its own.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Is the level an aggregate of nothing but a UNION ALL?
bool aggregates_a_union(const Query *level);

// Changes such a level in place, if its aggregates allow.
void aggregate_each_arm(Query *level);

} // namespace mvrewrite
