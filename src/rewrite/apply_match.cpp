#include "rewrite/apply_match.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

List *entries_for(const List *range_table, const Bitmapset *used) {
    RangeTblEntry *unused = unused_rte();
    List *entries = NIL;
    for (auto *rte : each<RangeTblEntry>(range_table))
        entries = lappend(entries, bms_is_member(list_length(entries) + 1, used) ? rte : unused);
    return entries;
}

void add_key(Query *query, Node *key) {
    TargetEntry *entry = tlist_member(as_expr(key), query->targetList);
    if (entry == nullptr) {
        entry = add_output(query, key);
        entry->resjunk = true;
    }
    group_by(query, entry);
}

// An arm of the source, which stands one level below the query whose expressions it is made of.
Query *as_arm(Query *arm) {
    arm->hasSubLinks = checkExprHasSubLink(as_node(list_of(arm->targetList, arm->jointree)));
    arm = deep_copy(arm);
    IncrementVarSublevelsUp(as_node(arm), 1, 1);
    return arm;
}

Query *view_arm(const Match &match, RangeTblEntry *view, const List *columns) {
    Query *arm = empty_select();
    arm->rtable = list_of(view);
    arm->jointree =
        makeFromExpr(list_of(rte_reference(match.source)), where_clause(match.view_filter));
    for (auto *column : each<Var>(columns))
        add_output(arm, as_node(column), strVal(nth(view->eref->colnames, column->varattno - 1)));
    arm = as_arm(arm);
    ChangeVarNodes(as_node(arm), match.source, 1, 0);
    return arm;
}

Query *remainder_arm(const Match &match, const Remainder &remainder, const List *columns) {
    Query *arm = empty_select();
    arm->rtable = entries_for(match.level->rtable, all_tables(remainder.joins));
    arm->jointree = join_tree_of(remainder.joins);
    for (auto *column : each<Var>(columns))
        add_output(arm,
                   labelled_like(as_node(column), nth(match.definitions, column->varattno - 1)));
    arm->hasAggs = match.view->block.grouped;
    for (Node *key : each(remainder.keys))
        add_key(arm, key);
    if (arm->hasAggs && remainder.keys == NIL) // no rows, no group
        arm->havingQual = comparison(BTGreaterStrategyNumber, as_node(aggregate(F_COUNT_, nullptr)),
                                     int8_const(0));
    return as_arm(arm);
}

// Puts the view and its remainders, with only the columns that are read, in the place of the view.
void add_remainders(Query *result, const Match &match, RangeTblEntry *view) {
    List *columns = NIL;
    change_vars(result, [&](Var *var) -> Node * {
        if (var->varno != match.source)
            return nullptr;
        int position = 0;
        while (position < list_length(columns) &&
               nth<Var>(columns, position)->varattno != var->varattno)
            position++;
        if (position == list_length(columns))
            columns = lappend(columns, var);
        return as_node(makeVar(var->varno, static_cast<AttrNumber>(position + 1), var->vartype,
                               var->vartypmod, var->varcollid, 0));
    });
    List *arms = list_of(view_arm(match, view, columns));
    for (auto *remainder : each<Remainder>(match.remainders))
        arms = lappend(arms, remainder_arm(match, *remainder, columns));
    add_rte(result, subquery_rte(union_all(arms), view->eref->aliasname));
}

} // namespace

Query *apply_match(const Match &match) {
    Query *result = flat_copy(match.level);
    result->rtable = entries_for(match.range_table, all_tables(match.joins));
    result->jointree = join_tree_of(match.joins, match.source);
    result->targetList = list_copy(match.outputs);
    result->havingQual = match.having;
    result->limitOffset = match.offset;
    result->constraintDeps = NIL;
    if (!match.keeps_grouping) {
        result->hasAggs = false;
        result->groupClause = result->groupingSets = NIL;
    } else if (match.extra_keys != NIL) {
        result->groupClause = list_copy(result->groupClause);
        result->targetList = mapped<TargetEntry>(result->targetList, flat_copy<TargetEntry>);
        for (Node *key : each(match.extra_keys))
            add_key(result, key);
    }
    if (match.is_whole_query) {
        result->setOperations = nullptr;
        result->distinctClause = result->windowClause = NIL;
        result->hasWindowFuncs = result->hasTargetSRFs = result->hasDistinctOn = false;
    }
    RangeTblEntry *view = relation_rte(match.view->view, match.view->owner);
    if (match.remainders != NIL)
        add_remainders(result, match, view);
    else
        add_rte(result, view);
    return result;
}

} // namespace mvrewrite
