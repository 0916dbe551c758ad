// The planner's half of OneOf: from a statement to stock's plan, or to a carrier of its branches.
#pragma once

#include "pg/node.h"

extern "C" {
#include "nodes/plannodes.h"
}

namespace mvrewrite {

PlannedStmt *plan_statement(Query *statement, const char *text, int cursor_options,
                            ParamListInfo params);

} // namespace mvrewrite
