#include "stats/shared_memory.h"

#include "stats/counters.h"
#include "stats/miss_log.h"

namespace mvrewrite {
namespace {

bool preloaded = false;

} // namespace

void install_shared_memory() {
    preloaded = process_shared_preload_libraries_in_progress;
    if (!preloaded)
        return;
    reserve_view_counters();
    reserve_miss_log();
}

void require_shared_memory(const char *feature) {
    if (!preloaded)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("%s needs shared memory", feature),
                errhint("Add mvrewrite to shared_preload_libraries and restart the server."));
}

} // namespace mvrewrite
