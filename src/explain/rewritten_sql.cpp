#include "explain/rewritten_sql.h"

#include "pg/normal_form.h"
#include "pg/subtransaction.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace mvrewrite {

const char *rewritten_sql(const Query *statement, const List *views) {
    auto lock = [](Oid view) {
        return ConditionalLockRelationOid(view, AccessShareLock) &&
               SearchSysCacheExists1(RELOID, ObjectIdGetDatum(view));
    };
    const char *sql = nullptr;
    if (ErrorData *error = run_and_roll_back([&] {
            if (all_of(each_oid(views), lock))
                sql = to_sql(statement);
        }))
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
