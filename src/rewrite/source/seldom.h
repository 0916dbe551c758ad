// Subqueries that run only if the data turn out to need them, which they seldom do.
//
// The planner charges such a part in full. A view whose maximum might have been deleted would then
// always look dearer than the table, although it costs a scan of the table at worst.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// The subquery must be one that the planner cannot pull up. It is planned as usual.
void mark_as_seldom_run(RangeTblEntry *subquery);

} // namespace mvrewrite
