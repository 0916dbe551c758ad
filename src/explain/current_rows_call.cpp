#include "explain/current_rows_call.h"

#include "catalog/enrolment.h"
#include "catalog/installation.h"
#include "config/settings.h"
#include "explain/view_places.h"
#include "pg/entry_rights.h"
#include "pg/run_query.h"
#include "pg/walk.h"
#include "readiness/verdict.h"
#include "rewrite/source/current_rows.h"
#include "rewrite/source/select.h"

extern "C" {
#include "catalog/objectaddress.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

RangeTblEntry *call_in_place_of(const RangeTblEntry *scan) {
    Oid row_type = get_rel_type_id(scan->relid);
    FuncExpr *rows = makeFuncExpr(extension_function("current_rows", {ANYELEMENTOID}), row_type,
                                  list_of(makeNullConst(row_type, -1, InvalidOid)), InvalidOid,
                                  InvalidOid, COERCE_EXPLICIT_CALL);
    rows->funcretset = true;
    RangeTblFunction *function = makeNode(RangeTblFunction);
    function->funcexpr = as_node(rows);
    function->funccolcount = list_length(scan->eref->colnames);

    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = RTE_FUNCTION;
    rte->functions = list_of(function);
    rte->eref = scan->eref;
    rte->inFromCl = true;
    return rte;
}

void check_may_read(Oid relation) {
    if (AclResult result = pg_class_aclcheck(relation, GetUserId(), ACL_SELECT);
        result != ACLCHECK_OK)
        aclcheck_error(result, get_relkind_objtype(get_rel_relkind(relation)),
                       get_rel_name(relation));
}

// The view stays locked until the transaction ends, as after any query that names it.
const Node *repair_for_reading(Oid view) {
    check_may_read(view);
    LockRelationOid(view, AccessShareLock);
    for (Oid table : each_oid(tables_of(view)))
        check_may_read(table);
    Verdict verdict = check_readiness(view, GetActiveSnapshot(), 0);
    if (verdict.readiness != Readiness::Ready)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("materialized view \"%s\" is not ready: %s", get_rel_name(view),
                       verdict.reason.text),
                verdict.reason.fix ? errhint("Fix: %s.", verdict.reason.fix) : 0);
    return verdict.repair;
}

} // namespace

void call_current_rows(Query *statement, Oid view) {
    for_each_level(statement, [&](Query *level) {
        level->rtable = mapped<RangeTblEntry>(level->rtable, [&](RangeTblEntry *rte) {
            return is_added_view(rte) && rte->relid == view ? call_in_place_of(rte) : rte;
        });
    });
}

Tuplestorestate *current_rows_of(Oid view) {
    const Node *repair = repair_for_reading(view);
    Select select;
    Query *query = select.returning(select.from(relation_rte(view)).all());
    if (repair != nullptr)
        read_current_rows(query, view, repair);
    query = deep_copy(query); // the repair shares nodes with cached definitions
    to_planner_form(query);
    AcquireRewriteLocks(query, true, false);
    Tuplestorestate *rows = nullptr;
    without_rewriting([&] { rows = run_query(query); });
    return rows;
}

} // namespace mvrewrite
