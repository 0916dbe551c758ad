// The SQL functions of sql/install/20_tracking.sql.
#include "pg/apply_leak.h"
#include "pg/sql_function.h"
#include "readiness/own_writes.h"
#include "refresh/attempts.h"
#include "refresh/ddl.h"
#include "refresh/refresh_view.h"

extern "C" {
#include "commands/event_trigger.h"
#include "commands/trigger.h"
#include "replication/logicalworker.h"
}

using namespace mvrewrite;

MVREWRITE_SQL_FUNCTION(mvrewrite_enable) {
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("%s must not be null", PG_ARGISNULL(0) ? "view" : "live"));
    EnrolmentOptions options;
    options.live = PG_GETARG_BOOL(1);
    if (!PG_ARGISNULL(2))
        options.refresh_every = *PG_GETARG_INTERVAL_P(2);
    enable_view(PG_GETARG_OID(0), options);
    PG_RETURN_VOID();
}

MVREWRITE_SQL_FUNCTION(mvrewrite_disable) {
    disable_view(PG_GETARG_OID(0));
    PG_RETURN_VOID();
}

MVREWRITE_SQL_FUNCTION(mvrewrite_refresh) {
    TimestampTz started = GetCurrentTimestamp();
    const char *outcome = refresh_view(PG_GETARG_OID(0));
    record_attempt(PG_GETARG_OID(0), started, nullptr);
    PG_RETURN_TEXT_P(cstring_to_text(outcome));
}

MVREWRITE_SQL_FUNCTION(mvrewrite_track_write) {
    auto *call = reinterpret_cast<TriggerData *>(fcinfo->context);
    if (!CALLED_AS_TRIGGER(fcinfo) || !call->tg_trigger->tgisinternal)
        ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
                errmsg("mvrewrite.track_write() is for mvrewrite's own triggers only"));
    if (TRIGGER_FIRED_FOR_ROW(call->tg_event)) {
        note_replicated_row(call->tg_relation);
        if (IsLogicalWorker() && open_statement_count() == 0)
            close_what_apply_leaks(*call);
    } else {
        begin_statement(call->tg_relation, TRIGGER_FIRED_BY_TRUNCATE(call->tg_event));
    }
    return PointerGetDatum(nullptr);
}

MVREWRITE_SQL_FUNCTION(mvrewrite_track_ddl) {
    if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
        ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
                errmsg("mvrewrite.track_ddl() is for event triggers only"));
    auto *call = reinterpret_cast<EventTriggerData *>(fcinfo->context);
    if (strcmp(call->event, "ddl_command_start") != 0) {
        after_ddl(call->parsetree);
        PG_RETURN_VOID();
    }
    before_ddl(call->parsetree);
    // If this call has loaded the library, the utility hook has not seen the statement.
    if (IsA(call->parsetree, AlterTableStmt)) {
        auto *alter = castNode(AlterTableStmt, call->parsetree);
        if (const AlterTableStmt *changed = spare_our_triggers(alter))
            alter->cmds = changed->cmds;
    }
    PG_RETURN_VOID();
}
