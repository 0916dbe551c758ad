#include "rewrite/outer_filters.h"

#include "block/nest.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"
#include "flatten/levels.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool is_groups(const RangeTblEntry *rte) {
    return rte->rtekind == RTE_SUBQUERY && !rte->security_barrier &&
           is_plain_aggregate(rte->subquery);
}

// Keys and aggregates are columns by then.
bool may_raise_for_group(Node *node, const List *keys) {
    if (is<Aggref>(node) || list_member(keys, node))
        return false;
    return (may_raise_itself(node) && may_raise_by_row(node)) ||
           walk_children(node, [&](Node *child) { return may_raise_for_group(child, keys); });
}

bool push_into(Query *groups, int index, List *&conditions) {
    List *own = filtered(conditions, [&](Node *condition) {
        return contain_var_clause(condition) && !any_at_level(condition, [&](Node *node) {
                   auto *var = as<Var>(node);
                   return is<SubLink>(node) ||
                          (var &&
                           (var->varno != index || var->varlevelsup > 0 || var->varattno <= 0));
               });
    });
    if (own == NIL)
        return false;
    Node *having = map_vars(own, [&](Var *var) {
        return as_node(deep_copy(nth<TargetEntry>(groups->targetList, var->varattno - 1)->expr));
    });
    if (checkExprHasSubLink(having) || !may_raise_for_group(having, group_keys(groups)) ||
        contain_volatile_functions(as_node(list_of(groups, having))))
        return false;
    groups->havingQual =
        all_true(list_concat_copy(conjuncts_of(groups->havingQual), as<List>(having)));
    conditions = list_difference_ptr(conditions, own);
    return true;
}

} // namespace

bool joins_groups(const Query *level) {
    return level->commandType == CMD_SELECT && level->rowMarks == NIL &&
           any_of(each<RangeTblEntry>(level->rtable), is_groups);
}

bool push_risky_filters(Query *level) {
    Nest *joins = nest_of(level->jointree);
    bool moved = false;
    for_each_nest(joins, [&](Nest *nest) {
        for (int table : members(nest->conditions != NIL ? nest->tables : nullptr))
            if (RangeTblEntry *rte = rte_at(level, table); is_groups(rte))
                moved |= push_into(rte->subquery, table, nest->conditions);
    });
    if (moved)
        level->jointree = join_tree_of(joins);
    return moved;
}

} // namespace mvrewrite
