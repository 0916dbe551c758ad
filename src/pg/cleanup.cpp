#include "pg/cleanup.h"

namespace mvrewrite {

void with_cleanup(FunctionRef<void()> work, FunctionRef<void()> cleanup) {
    PG_TRY();
    { work(); }
    PG_FINALLY();
    { cleanup(); }
    PG_END_TRY();
}

} // namespace mvrewrite
