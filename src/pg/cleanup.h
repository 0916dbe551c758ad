// PG_TRY and PG_FINALLY as a function, which keeps setjmp away from the caller's variables.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Runs `work` and then `cleanup`, also if `work` raises an error.
void with_cleanup(FunctionRef<void()> work, FunctionRef<void()> cleanup);

} // namespace mvrewrite
