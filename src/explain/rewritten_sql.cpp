#include "explain/rewritten_sql.h"

#include "oneof/preview.h"
#include "pg/normal_form.h"
#include "pg/subtransaction.h"
#include "pg/walk.h"
#include "rewrite/source/current_rows.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace mvrewrite {

namespace {

// A live view's log is read by a call that SQL cannot write.
bool is_internal_argument(Node *node) {
    return is<Const>(node) && exprType(node) == INTERNALOID;
}

const char *print_if_possible(Query *statement, const List *views) {
    for (Oid view : each_oid(views)) {
        if (!ConditionalLockRelationOid(view, AccessShareLock) ||
            !SearchSysCacheExists1(RELOID, ObjectIdGetDatum(view)))
            return nullptr;
        if (const Node *repair = preview_readiness(view).repair)
            read_current_rows(statement, view, repair);
    }
    return any_node(statement, &is_internal_argument) ? nullptr : to_sql(statement);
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
