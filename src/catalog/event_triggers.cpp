#include "catalog/event_triggers.h"

#include "pg/catalog_row.h"

extern "C" {
#include "catalog/pg_event_trigger.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
}

namespace mvrewrite {

EventTriggers event_triggers(Watch &watch) {
    watch.add_definitions();
    EventTriggers state;
    for (const char *name : {"mvrewrite_before_ddl", "mvrewrite_after_ddl"}) {
        HeapTuple row = SearchSysCache1(EVENTTRIGGERNAME, CStringGetDatum(name));
        if (!HeapTupleIsValid(row))
            return {{"tracking_interrupted", psprintf("event trigger %s is missing", name),
                     "give it its name back"}};
        bool fires = form_of<FormData_pg_event_trigger>(row).evtenabled == TRIGGER_FIRES_ALWAYS;
        state.version = hash_combine64(state.version, HeapTupleHeaderGetRawXmin(row->t_data));
        ReleaseSysCache(row);
        if (!fires)
            return {{"tracking_interrupted",
                     psprintf("event trigger %s does not always fire", name),
                     psprintf("ALTER EVENT TRIGGER %s ENABLE ALWAYS", name)}};
    }
    return state;
}

} // namespace mvrewrite
