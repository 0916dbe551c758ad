// a JOIN (SELECT k, sum(x) AS s FROM t WHERE p GROUP BY k) g WHERE 1 / g.s > 0
//   =  a JOIN (SELECT k, sum(x) AS s FROM t WHERE p GROUP BY k HAVING 1 / sum(x) > 0) g
//
// The planner would do the same after a view has taken the place of GROUP BY, and could then divide
// before it tests p. In HAVING, the matcher sees the condition and guards it.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A cheap test for whether the next has anything to look at.
bool reads_subquery(const Query *level);

// Moves the level's conditions on a subquery into it, or into the arms of its UNION, if one of
// them can raise an error. True if any moved.
bool push_risky_filters(Query *level);

} // namespace mvrewrite
