#include "rewrite/source/select.h"

#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
#include "parser/parse_cte.h"
#include "parser/parse_relation.h"
}

namespace mvrewrite {
namespace {

void link_references(Query *level, const List *shared, Index depth) {
    for (auto *rte : each<RangeTblEntry>(level->rtable))
        for (auto *cte : each<CommonTableExpr>(shared))
            if (rte->rtekind == RTE_CTE && strcmp(rte->ctename, cte->ctename) == 0) {
                rte->ctelevelsup = depth;
                cte->cterefcount++;
            }
    for_each_subquery(level, [&](Query *below) { link_references(below, shared, depth + 1); });
}

} // namespace

Node *Source::operator[](int column) const {
    auto number = static_cast<AttrNumber>(column);
    if (rte->rtekind == RTE_SUBQUERY)
        return as_node(
            makeVarFromTargetEntry(index, get_tle_by_resno(rte->subquery->targetList, number)));
    Var *var = makeVar(index, number, InvalidOid, -1, InvalidOid, 0);
    if (rte->rtekind == RTE_RELATION) {
        get_atttypetypmodcoll(rte->relid, number, &var->vartype, &var->vartypmod, &var->varcollid);
    } else {
        var->vartype = nth_oid(rte->coltypes, column - 1);
        var->vartypmod = nth_int(rte->coltypmods, column - 1);
        var->varcollid = nth_oid(rte->colcollations, column - 1);
    }
    return as_node(var);
}

List *Source::operator[](const List *columns) const {
    List *result = NIL;
    for (int column : each_int(columns))
        result = lappend(result, (*this)[column]);
    return result;
}

List *Source::all() const {
    List *result = NIL;
    for (int column = 1; column <= list_length(rte->eref->colnames); column++)
        result = lappend(result, (*this)[column]);
    return result;
}

Source Select::from(RangeTblEntry *rte) {
    int index = add_rte(query, rte);
    query->jointree->fromlist = lappend(query->jointree->fromlist, rte_reference(index));
    return {rte, index};
}

Source Select::from(const CommonTableExpr *shared) {
    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = RTE_CTE;
    rte->ctename = shared->ctename;
    rte->coltypes = shared->ctecoltypes;
    rte->coltypmods = shared->ctecoltypmods;
    rte->colcollations = shared->ctecolcollations;
    rte->eref = makeAlias(shared->ctename, shared->ctecolnames);
    rte->inFromCl = true;
    return from(rte);
}

void Select::where(Node *condition) {
    query->jointree->quals =
        where_clause(list_concat(conjuncts_of(query->jointree->quals), conjuncts_of(condition)));
    query->hasSubLinks |= checkExprHasSubLink(condition);
}

int Select::column(Node *expression) {
    if (const TargetEntry *present = tlist_member(as_expr(expression), query->targetList))
        return present->resno;
    return list_length(returning(list_of(expression))->targetList);
}

int Select::key(Node *expression) {
    auto *entry = nth<TargetEntry>(query->targetList, column(expression) - 1);
    if (entry->ressortgroupref == 0)
        group_by(query, entry);
    return entry->resno;
}

Query *Select::returning(const List *expressions) {
    for (Node *expression : each(expressions)) {
        add_output(query, expression, psprintf("c%d", list_length(query->targetList) + 1));
        query->hasAggs |= contain_aggs_of_level(expression, 0);
    }
    return query;
}

CommonTableExpr *share(Query *subquery, const char *name) {
    CommonTableExpr *cte = makeNode(CommonTableExpr);
    cte->ctename = pstrdup(name);
    cte->ctequery = as_node(subquery);
    cte->location = -1;
    analyzeCTETargetList(nullptr, cte, subquery->targetList);
    return cte;
}

Query *with_shared(List *shared, Query *body) {
    body->cteList = shared;
    // Parts were used more than once, and not always at the same depth.
    Query *query = deep_copy(body);
    link_references(query, query->cteList, 0);
    return query;
}

List *from_outside(const List *expressions) {
    List *copy = deep_copy(expressions);
    IncrementVarSublevelsUp(as_node(copy), 1, 0);
    return copy;
}

Node *negated(Node *condition) {
    return as_node(make_notclause(as_expr(condition)));
}

Node *row_of(Node *value) {
    RowExpr *row = makeNode(RowExpr);
    row->args = list_of(value);
    row->row_typeid = RECORDOID;
    row->row_format = COERCE_EXPLICIT_CALL;
    row->colnames = list_of(makeString(pstrdup("f1")));
    row->location = -1;
    return as_node(row);
}

} // namespace mvrewrite
