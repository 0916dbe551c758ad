#include "rewrite/outer_filters.h"

#include "block/nest.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"
#include "expr/fold.h"
#include "flatten/levels.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

// The levels that the planner would move a condition on the entry into; NIL unless it takes any.
List *receivers_of(const RangeTblEntry *rte) {
    check_stack_depth();
    Query *query = rte->rtekind == RTE_SUBQUERY && !rte->security_barrier ? rte->subquery : nullptr;
    if (query == nullptr || query->sortClause || query->limitCount || query->limitOffset)
        return NIL;
    auto *operation = as<SetOperationStmt>(query->setOperations);
    if (operation == nullptr)
        return is_plain_aggregate(query) || only_joins_and_filters(query) ? list_of(query) : NIL;
    List *all = NIL;
    auto takes_it = [&](const RangeTblEntry *arm) {
        List *own = receivers_of(arm);
        all = list_concat(all, own);
        return arm->rtekind == RTE_RESULT ||
               (own != NIL &&
                tlist_same_datatypes(arm->subquery->targetList, operation->colTypes, true) &&
                tlist_same_collations(arm->subquery->targetList, operation->colCollations, true));
    };
    bool is_union = !any_at_level(operation, [](Node *node) {
        return is<SetOperationStmt>(node) && as<SetOperationStmt>(node)->op != SETOP_UNION;
    });
    return is_union && all_of(each<RangeTblEntry>(query->rtable), takes_it) ? all : NIL;
}

// Keys and aggregates are columns by then.
bool may_raise_for_group(Node *node, const List *keys) {
    if (is<Aggref>(node) || list_member(keys, node))
        return false;
    return (may_raise_itself(node) && may_raise_by_row(node)) ||
           walk_children(node, [&](Node *child) { return may_raise_for_group(child, keys); });
}

bool reads_only(int index, Node *condition) {
    return contain_var_clause(condition) && !any_at_level(condition, [&](Node *node) {
               auto *var = as<Var>(node);
               return is<SubLink>(node) ||
                      (var && (var->varno != index || var->varlevelsup > 0 || var->varattno <= 0));
           });
}

Node *as_inside(const Query *receiver, const List *conditions) {
    return map_vars(conditions, [&](Var *var) {
        return as_node(deep_copy(nth<TargetEntry>(receiver->targetList, var->varattno - 1)->expr));
    });
}

void add_filter(Query *receiver, Node *condition) {
    bool is_on_rows = !is_grouped(receiver) ||
                      (!contain_aggs_of_level(condition, 0) && has_exact_groups(receiver));
    Node *&clause = is_on_rows ? receiver->jointree->quals : receiver->havingQual;
    clause = fold_filter(all_true(lappend(list_copy(conjuncts_of(clause)), condition)));
}

bool push_into(const RangeTblEntry *rte, int index, List *&conditions) {
    List *own = filtered(conditions, [&](Node *condition) { return reads_only(index, condition); });
    List *receivers = own != NIL ? receivers_of(rte) : NIL;
    auto is_risky = [&](Query *receiver) {
        return may_raise_for_group(as_inside(receiver, own), group_keys(receiver));
    };
    auto can_take = [&](Query *receiver) {
        return !checkExprHasSubLink(as_inside(receiver, own)) &&
               !contain_volatile_functions(as_node(list_of(receiver, own)));
    };
    if (!any_of(each<Query>(receivers), is_risky) || !all_of(each<Query>(receivers), can_take))
        return false;
    for (Query *receiver : each<Query>(receivers))
        for (Node *condition : each(as<List>(as_inside(receiver, own))))
            add_filter(receiver, condition);
    conditions = list_difference_ptr(conditions, own);
    return true;
}

} // namespace

bool reads_subquery(const Query *level) {
    return level->commandType == CMD_SELECT && level->rowMarks == NIL &&
           any_of(each<RangeTblEntry>(level->rtable), receivers_of);
}

bool push_risky_filters(Query *level) {
    Nest *joins = nest_of(level->jointree);
    bool moved = false;
    for_each_nest(joins, [&](Nest *nest) {
        for (int table : members(nest->conditions != NIL ? nest->tables : nullptr))
            moved |= push_into(rte_at(level, table), table, nest->conditions);
    });
    if (moved)
        level->jointree = join_tree_of(joins);
    return moved;
}

} // namespace mvrewrite
