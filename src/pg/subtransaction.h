// Work that must leave no trace in its transaction: no lock, and no error.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Runs `work` in a subtransaction that is rolled back, and returns the error that it raised, if
// any. What it allocates stays. A cancel or a conflict is raised again. Not for parallel mode.
ErrorData *run_and_roll_back(FunctionRef<void()> work);

} // namespace mvrewrite
