// mvrewrite.explain and mvrewrite.trace, and the function that their SQL may call.
#include "catalog/installation.h"
#include "explain/current_rows_call.h"
#include "explain/findings.h"
#include "explain/rewritten_sql.h"
#include "explain/trace.h"
#include "pg/query_text.h"
#include "pg/sql_function.h"

using namespace mvrewrite;

MVREWRITE_SQL_FUNCTION(mvrewrite_explain) {
    ResultRows rows(fcinfo);
    const char *source = text_to_cstring(PG_GETARG_TEXT_PP(0));
    Diagnosis diagnosis = diagnose(parse_query(source), source, nullptr, Depth::Full);
    for (const Finding &finding : diagnosis.findings)
        rows.add(finding.view, finding.block, fate_name(finding.fate), finding.reason.code,
                 finding.reason.text, finding.reason.fix, finding.cost, diagnosis.base_cost,
                 finding.rewritten ? rewritten_sql(finding.rewritten, finding.views) : nullptr);
    return 0;
}

MVREWRITE_SQL_FUNCTION(mvrewrite_trace) {
    ResultRows rows(fcinfo);
    const char *source = text_to_cstring(PG_GETARG_TEXT_PP(0));
    int step = 0;
    for (const TraceRow &row : trace(parse_query(source), source, nullptr))
        rows.add(step++, row.phase, row.pass, row.rule, row.milliseconds, row.note, row.sql);
    return 0;
}

MVREWRITE_SQL_FUNCTION(mvrewrite_current_rows) {
    Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
    Oid view = get_typ_typrelid(type);
    if (get_rel_relkind(view) != RELKIND_MATVIEW || is_store(view))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("type %s is not the row type of a materialized view", format_type_be(type)),
                errhint("Write the argument as NULL::view_name."));
    InitMaterializedSRF(fcinfo, 0);
    const auto *result = reinterpret_cast<ReturnSetInfo *>(fcinfo->resultinfo);
    Tuplestorestate *rows = current_rows_of(view);
    TupleTableSlot *row = MakeSingleTupleTableSlot(result->setDesc, &TTSOpsMinimalTuple);
    while (tuplestore_gettupleslot(rows, true, false, row))
        tuplestore_puttupleslot(result->setResult, row);
    ExecDropSingleTupleTableSlot(row);
    tuplestore_end(rows);
    return 0;
}
