// Set-returning SQL functions in FROM, replaced by their queries as the planner would do later, so
// that the tables behind them are seen in time.
#pragma once

#include "pg/node.h"

extern "C" {
#include "nodes/plannodes.h"
}

namespace mvrewrite {

// What the planner would have noted of the functions, and now cannot see.
struct InlinedFunctions {
    List *dependencies = NIL; // PlanInvalItems
    bool depend_on_role = false;
    bool parallel_unsafe = false;
};

// Works in place on a statement in the planner's form.
InlinedFunctions inline_functions(Query *statement);

} // namespace mvrewrite
