#include "explain/rewritten_sql.h"

#include "explain/current_rows_call.h"
#include "oneof/preview.h"
#include "pg/normal_form.h"
#include "pg/subtransaction.h"
#include "readiness/live/repair_plan.h"
#include "rewrite/source/current_rows.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace mvrewrite {
namespace {

const char *print_if_possible(Query *statement, const List *views) {
    for (Oid view : each_oid(views)) {
        if (!ConditionalLockRelationOid(view, AccessShareLock) ||
            !SearchSysCacheExists1(RELOID, ObjectIdGetDatum(view)))
            return nullptr;
        const Node *repair = preview_readiness(view).repair;
        if (repair != nullptr && !repair_from_node(repair).pending.empty())
            call_current_rows(statement, view);
        else if (repair != nullptr)
            read_current_rows(statement, view, repair);
    }
    return to_sql(statement);
}

} // namespace

const char *rewritten_sql(const Query *statement, const List *views) {
    const char *sql = nullptr;
    if (ErrorData *error =
            run_and_roll_back([&] { sql = print_if_possible(deep_copy(statement), views); }))
        ReThrowError(error);
    return sql;
}

const char *relation_names(const List *relations) {
    StringInfoData names;
    initStringInfo(&names);
    for (Oid relation : each_oid(relations))
        appendStringInfo(
            &names, "%s%s", names.len > 0 ? ", " : "",
            DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(relation))));
    return names.data;
}

} // namespace mvrewrite
