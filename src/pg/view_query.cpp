#include "pg/view_query.h"

#include "pg/walk.h"

extern "C" {
#include "access/reloptions.h"
#include "catalog/pg_rewrite.h"
#include "commands/defrem.h"
#include "rewrite/rewriteSearchCycle.h"
#include "rewrite/rewriteSupport.h"
}

namespace mvrewrite {
namespace {

Query *stored_query(Oid view) {
    HeapTuple rule =
        SearchSysCache2(RULERELNAME, ObjectIdGetDatum(view), CStringGetDatum(ViewSelectRuleName));
    if (!HeapTupleIsValid(rule))
        return nullptr;
    bool is_null = false;
    char *action = TextDatumGetCString(
        SysCacheGetAttr(RULERELNAME, rule, Anum_pg_rewrite_ev_action, &is_null));
    ReleaseSysCache(rule);
    auto *query = first<Query>(as<List>(stringToNode(action)));
    pfree(action);
#if PG_VERSION_NUM < 160000
    // The rule's OLD and NEW, which name the view itself.
    lfirst(list_nth_cell(query->rtable, 0)) = unused_rte();
    lfirst(list_nth_cell(query->rtable, 1)) = unused_rte();
#endif
    return query;
}

bool is_security_barrier(Oid view) {
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(view));
    if (!HeapTupleIsValid(tuple))
        return false;
    bool is_null = false;
    Datum options = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_reloptions, &is_null);
    List *list = is_null ? NIL : untransformRelOptions(options);
    ReleaseSysCache(tuple);
    return any_of(each<DefElem>(list), [](DefElem *option) {
        bool value = false;
        return strcmp(option->defname, "security_barrier") == 0 &&
               parse_bool(defGetString(option), &value) && value;
    });
}

// `path` holds the views being expanded: CREATE OR REPLACE VIEW can close a cycle.
Query *expanded_query(Oid view, List *path, List **plain_views) {
    check_stack_depth();
    Query *query = list_member_oid(path, view) ? nullptr : stored_query(view);
    if (query == nullptr)
        return nullptr;
    path = lappend_oid(list_copy(path), view);
    bool whole = true;
    for_each_level(query, [&](Query *level) {
        ListCell *cell;
        foreach (cell, level->cteList) // as the rewriter does to a query
            if (auto *cte = as<CommonTableExpr>(lfirst(cell));
                cte->search_clause || cte->cycle_clause)
                lfirst(cell) = rewriteSearchAndCycle(cte);
        for (auto *rte : each<RangeTblEntry>(level->rtable)) {
            if (!whole || rte->rtekind != RTE_RELATION || rte->relkind != RELKIND_VIEW)
                continue;
            if (plain_views != nullptr)
                *plain_views = list_append_unique_oid(*plain_views, rte->relid);
            rte->subquery = expanded_query(rte->relid, path, plain_views);
            whole = rte->subquery != nullptr;
            rte->rtekind = RTE_SUBQUERY;
            rte->security_barrier = is_security_barrier(rte->relid);
            rte->relid = InvalidOid;
            rte->relkind = 0;
            rte->inh = false;
            // The view may have gained columns since this entry was stored.
            if (whole)
                rte->eref->colnames = subquery_rte(rte->subquery, "")->eref->colnames;
        }
    });
    return whole ? query : nullptr;
}

} // namespace

Query *view_query(Oid view, List **plain_views) {
    Query *query = expanded_query(view, NIL, plain_views);
    return query != nullptr && to_normal_form(query) ? query : nullptr;
}

} // namespace mvrewrite
