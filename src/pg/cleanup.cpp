#include "pg/cleanup.h"

namespace mvrewrite {

[[gnu::hot]] void with_cleanup(FunctionRef<void()> work, FunctionRef<void()> cleanup) {
    PG_TRY();
    { work(); }
    PG_CATCH(); // PG_FINALLY has a flag that -Wclobbered objects to
    {
        cleanup();
        PG_RE_THROW();
    }
    PG_END_TRY();
    cleanup();
}

} // namespace mvrewrite
