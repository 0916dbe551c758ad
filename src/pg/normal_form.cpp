// Into normal form, and the entries and queries that are made in it.
#include "pg/normal_form.h"

#include "pg/catalog_row.h"
#include "pg/walk.h"

extern "C" {
#include "access/sysattr.h"
#include "parser/parse_relation.h"
#include "storage/lockdefs.h"
}

namespace mvrewrite {
namespace {

bool has_join_entry(const Query *query) {
    return any_of(each<RangeTblEntry>(query->rtable),
                  [](const RangeTblEntry *rte) { return rte->rtekind == RTE_JOIN; });
}

Node *join_column(const Query *query, Var *var) {
    const RangeTblEntry *rte = rte_at(query, var->varno);
    if (rte->rtekind != RTE_JOIN)
        return nullptr;
    auto expand = [&](Node *alias) {
        return map_vars(alias, [&](Var *inner) { return join_column(query, inner); });
    };
    if (var->varattno != InvalidAttrNumber)
        return expand(nth(rte->joinaliasvars, var->varattno - 1));

    RowExpr *row = makeNode(RowExpr);
    row->row_typeid = var->vartype;
    row->row_format = COERCE_IMPLICIT_CAST;
    row->location = var->location;
    for (int i = 0; i < list_length(rte->joinaliasvars); i++) {
        if (Node *alias = nth(rte->joinaliasvars, i)) { // null for a dropped column
            row->args = lappend(row->args, expand(alias));
            row->colnames = lappend(row->colnames, nth(rte->eref->colnames, i));
        }
    }
    return as_node(row);
}

void forget_join_entries(Query *query, Node *node) {
    check_stack_depth();
    if (auto *from = as<FromExpr>(node)) {
        for (Node *item : each(from->fromlist))
            forget_join_entries(query, item);
    } else if (auto *join = as<JoinExpr>(node)) {
        forget_join_entries(query, join->larg);
        forget_join_entries(query, join->rarg);
        join->rtindex = 0;
        join->isNatural = false;
        join->usingClause = NIL;
        join->alias = join->join_using_alias = nullptr;
    }
}

bool can_be_padded([[maybe_unused]] const Var *var) {
#if PG_VERSION_NUM >= 160000
    return var->varnullingrels != nullptr;
#else
    return false;
#endif
}

void erase_nulling_marks([[maybe_unused]] Query *query) {
#if PG_VERSION_NUM >= 160000
    any_var(query, [](Var *var) {
        var->varnullingrels = nullptr;
        return false;
    });
#endif
}

bool erase_joins(Query *query) {
    if (!has_join_entry(query))
        return true;
    bool reads_join = false;
    if (any_var(query, [&](Var *var) {
            bool of_join = rte_at(query, var->varno)->rtekind == RTE_JOIN;
            reads_join |= of_join;
            return of_join && var->varattno == InvalidAttrNumber && can_be_padded(var);
        }))
        return false;
    if (reads_join)
        change_vars(query, [&](Var *var) { return join_column(query, var); });
    forget_join_entries(query, as_node(query->jointree));
    bool outer = false;
    ListCell *cell;
    foreach (cell, query->rtable) {
        if (auto *rte = as<RangeTblEntry>(lfirst(cell)); rte->rtekind == RTE_JOIN) {
            outer |= rte->jointype != JOIN_INNER;
            lfirst(cell) = unused_rte();
        }
    }
    if (outer)
        erase_nulling_marks(query);
    return true;
}

void erase_group_entry([[maybe_unused]] Query *query) {
#if PG_VERSION_NUM >= 180000
    if (!query->hasGroupRTE)
        return;
    query->targetList = as<List>(flatten_group_exprs(nullptr, query, as_node(query->targetList)));
    query->havingQual = flatten_group_exprs(nullptr, query, query->havingQual);
    query->hasGroupRTE = false;
    ListCell *cell;
    foreach (cell, query->rtable)
        if (as<RangeTblEntry>(lfirst(cell))->rtekind == RTE_GROUP)
            lfirst(cell) = unused_rte();
#endif
}

void attach_permissions(Query *query) {
    ListCell *cell;
    foreach (cell, query->rtable) {
        auto *rte = as<RangeTblEntry>(lfirst(cell));
#if PG_VERSION_NUM >= 160000
        // `functions` means nothing in a relation's entry, and is copied with it.
        if (rte->rtekind == RTE_RELATION && rte->perminfoindex != 0)
            rte->functions = list_of(getRTEPermissionInfo(query->rteperminfos, rte));
        if (rte->rtekind == RTE_SUBQUERY) {
            rte->relid = InvalidOid;
            rte->relkind = 0;
            rte->rellockmode = NoLock;
        }
        rte->perminfoindex = 0;
#endif
        // 15 leaves an expanded view's own entry behind, for its permissions.
        if (query->commandType == CMD_SELECT && rte->rtekind == RTE_RELATION &&
            rte->relkind == RELKIND_VIEW && !rte->inFromCl)
            lfirst(cell) = unused_rte();
    }
#if PG_VERSION_NUM >= 160000
    query->rteperminfos = NIL;
#endif
}

RangeTblEntry *new_rte(RTEKind kind, const char *name, List *column_names) {
    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = kind;
    rte->eref = makeAlias(name, column_names);
    rte->inFromCl = kind != RTE_RESULT;
    return rte;
}

} // namespace

bool to_normal_form(Query *statement) {
    check_stack_depth();
    erase_group_entry(statement);
    bool done = erase_joins(statement);
    attach_permissions(statement);
    for_each_subquery(statement, [&](Query *subquery) { done &= to_normal_form(subquery); });
    return done;
}

RangeTblEntry *relation_rte(Oid relation, Oid check_as_user) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    if (row == nullptr)
        elog(ERROR, "cache lookup failed for relation %u", relation);
    List *names = NIL;
    for (int column = 0; column < row->relnatts; column++)
        names = lappend(names, makeString(const_cast<char *>(""))); // stays so if it is dropped
    for_each_attribute(relation, [&](const FormData_pg_attribute &column) {
        if (column.attnum <= row->relnatts)
            strVal(nth(names, column.attnum - 1)) = pstrdup(NameStr(column.attname));
    });
    RangeTblEntry *rte = new_rte(RTE_RELATION, NameStr(row->relname), names);
    rte->relid = relation;
    rte->relkind = row->relkind;
    rte->inh = true;
    rte->rellockmode = AccessShareLock;
#if PG_VERSION_NUM >= 160000
    RTEPermissionInfo *permission = makeNode(RTEPermissionInfo);
    permission->relid = relation;
    permission->inh = true;
    permission->checkAsUser = check_as_user;
    rte->functions = list_of(permission);
#else
    rte->checkAsUser = check_as_user;
#endif
    return rte;
}

RangeTblEntry *subquery_rte(Query *subquery, const char *name) {
    List *column_names = NIL;
    for (auto *entry : each<TargetEntry>(subquery->targetList))
        if (!entry->resjunk)
            column_names = lappend(
                column_names, makeString(pstrdup(entry->resname ? entry->resname : "?column?")));
    RangeTblEntry *rte = new_rte(RTE_SUBQUERY, name, column_names);
    rte->subquery = subquery;
    return rte;
}

RangeTblEntry *unused_rte() {
    return new_rte(RTE_RESULT, "*RESULT*", NIL);
}

Query *empty_select() {
    Query *query = makeNode(Query);
    query->commandType = CMD_SELECT;
    query->canSetTag = true;
    query->jointree = makeFromExpr(NIL, nullptr);
    return query;
}

Query *union_all(List *arms) {
    if (list_length(arms) == 1)
        return first<Query>(arms);
    Query *result = empty_select();
    SetOperationStmt *model = makeNode(SetOperationStmt);
    model->op = SETOP_UNION;
    model->all = true;
    for (auto *entry : each<TargetEntry>(first<Query>(arms)->targetList)) {
        if (entry->resjunk)
            continue;
        Var *column = makeVarFromTargetEntry(1, entry);
        for (auto *arm : each<Query>(arms))
            if (exprTypmod(as_node(get_tle_by_resno(arm->targetList, entry->resno)->expr)) !=
                column->vartypmod)
                column->vartypmod = -1;
        model->colTypes = lappend_oid(model->colTypes, column->vartype);
        model->colTypmods = lappend_int(model->colTypmods, column->vartypmod);
        model->colCollations = lappend_oid(model->colCollations, column->varcollid);
        result->targetList =
            lappend(result->targetList,
                    makeTargetEntry(as_expr(column), entry->resno, entry->resname, false));
    }
    for (auto *arm : each<Query>(arms)) {
        arm = deep_copy(arm);
        IncrementVarSublevelsUp(as_node(arm), 1, 1);
        RangeTblEntry *rte = subquery_rte(arm, "part");
        rte->inFromCl = false;
        Node *leaf = rte_reference(add_rte(result, rte));
        if (result->setOperations != nullptr) {
            SetOperationStmt *step = flat_copy(model);
            step->larg = result->setOperations;
            step->rarg = leaf;
            leaf = as_node(step);
        }
        result->setOperations = leaf;
    }
    return result;
}

} // namespace mvrewrite
