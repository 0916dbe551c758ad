// Evaluates the guards of expr/guard.h at executor start.
#pragma once

#include "pg/memory.h"
#include "readiness/verdict.h"

namespace mvrewrite {

struct Execution {
    ParamListInfo params;
    Snapshot snapshot;
    FunctionRef<const Verdict &(Oid view)> verdict_of; // for the views of the alternative
};

// Why the first failing guard fails; no reason if all hold. The user's values never make it raise.
Reason check_guards(const List *guards, const Execution &execution);

} // namespace mvrewrite
