#include "pg/sql_function.h"
#include "readiness/live/capture_rows.h"
#include "readiness/live/pending_rows.h"

extern "C" {
#include "utils/regproc.h"
}

using namespace mvrewrite;

MVREWRITE_SQL_FUNCTION(mvrewrite_capture) {
    auto *trigger = reinterpret_cast<TriggerData *>(fcinfo->context);
    if (!CALLED_AS_TRIGGER(fcinfo) || !trigger->tg_trigger->tgisinternal)
        ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
                errmsg("mvrewrite.capture is only for the triggers that mvrewrite creates"));
    capture_rows(*trigger);
    return PointerGetDatum(nullptr);
}

MVREWRITE_SQL_FUNCTION(mvrewrite_pending_rows) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("%s cannot be called", format_procedure(fcinfo->flinfo->fn_oid)));
}

MVREWRITE_SQL_FUNCTION(mvrewrite_pending_rows_support) {
    PG_RETURN_POINTER(estimate_pending_rows(as_node(PG_GETARG_POINTER(0))));
}
