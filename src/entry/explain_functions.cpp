// mvrewrite.explain and mvrewrite.trace.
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
