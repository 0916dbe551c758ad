// What happened to each view of this database at executor start. Without shared memory, that is
// unless the library is in shared_preload_libraries, nothing is counted.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

struct ViewCounters {
    int64 hits = 0;      // executions that read the view
    int64 fallbacks = 0; // executions whose plan had the view, which the second gate then dropped
};

void reserve_view_counters();

void count_hit(Oid view);
void count_fallback(Oid view);

std::optional<ViewCounters> view_counters(Oid view);
// Of one view, or with InvalidOid of all in this database.
void reset_view_counters(Oid view);

} // namespace mvrewrite
