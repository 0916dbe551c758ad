// The PlannedStmt that stands for a Choice until executor start. The plan cache locks a plan's
// whole range table, so the carrier's has no view: a query would wait for its refresh.
#pragma once

#include "oneof/choice.h"

namespace mvrewrite {

// `expected` is planned, and gives the carrier its cost.
PlannedStmt *make_carrier(Choice &choice, const Branch &expected, const Branch &base);

// Has the plan cache discard the plan when the search that it came from might go otherwise.
PlannedStmt *depending_on_offer(PlannedStmt *plan, const Choice &choice);

} // namespace mvrewrite
