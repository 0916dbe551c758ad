#include "flatten/levels.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"
#include "expr/identity.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Nested subqueries that each use a column twice double the work at every level.
constexpr int max_inspected_parts = 10000;

// Could part of a condition fail once the subqueries that it reads are merged into its level? A
// join condition stays above a subquery's GROUP BY.
bool may_raise_when_merged(const Query *level, Node *part, bool joins, int &budget) {
    check_stack_depth();
    return --budget < 0 || may_raise_by_row(part) || any_var(part, [&](Var *var) {
        List *sources = level->setOperations ? level->rtable : list_of(rte_at(level, var->varno));
        return var->varattno > 0 &&
               any_of(each<RangeTblEntry>(sources), [&](const RangeTblEntry *rte) {
                   if (rte->rtekind != RTE_SUBQUERY || (joins && is_grouped(rte->subquery)))
                       return false;
                   Node *output = as_node(
                       nth<TargetEntry>(rte->subquery->targetList, var->varattno - 1)->expr);
                   return !contain_aggs_of_level(output, 0) && !contain_windowfuncs(output) &&
                          may_raise_when_merged(rte->subquery, output, joins, budget);
               });
    });
}

// The planner would compute such a call even in a branch that no row takes. Any column of the same
// position and type is taken for the output.
bool feeds_constant_to_risky_call(const TargetEntry *output, const Query *reader) {
    auto is_output = [&](Node *operand) {
        auto *var = as<Var>(operand);
        return var && var->varattno == output->resno &&
               var->vartype == exprType(as_node(output->expr));
    };
    return is<Const>(output->expr) && any_node(reader, [&](Node *node) {
               List *operands = is<OpExpr>(node)        ? as<OpExpr>(node)->args
                                : is<FuncExpr>(node)    ? as<FuncExpr>(node)->args
                                : is<CoerceViaIO>(node) ? list_of(as<CoerceViaIO>(node)->arg)
                                                        : NIL;
               return any_of(each(operands), is_output) && may_raise(node);
           });
}

} // namespace

bool change_levels(Query *statement, FunctionRef<bool(Query *)> change) {
    bool changed = false;
    for_each_level(statement, [&](Query *level) {
        if (level->commandType == CMD_SELECT && level->rowMarks == NIL)
            changed |= change(level);
    });
    return changed;
}

bool only_joins_and_filters(const Query *query) {
    return query->commandType == CMD_SELECT && query->setOperations == nullptr &&
           !is_grouped(query) && !query->hasWindowFuncs && !query->hasTargetSRFs &&
           query->distinctClause == NIL && query->rowMarks == NIL && query->cteList == NIL;
}

bool is_plain_aggregate(const Query *query) {
    return is_grouped(query) && query->groupingSets == NIL && !query->hasWindowFuncs &&
           !query->hasTargetSRFs && query->distinctClause == NIL && query->sortClause == NIL &&
           query->limitCount == nullptr && query->limitOffset == nullptr && query->cteList == NIL;
}

bool has_exact_groups(const Query *query) {
    return query->groupClause != NIL && is_plain_aggregate(query) && !has_unusual_key(query) &&
           all_of(each(group_keys(query)), equal_is_identical);
}

const Query *aggregated_subquery(const Query *level) {
    const List *from = level->jointree->fromlist;
    if (level->commandType != CMD_SELECT || !is_grouped(level) || level->groupingSets ||
        level->hasSubLinks || list_length(from) != 1 || !is<RangeTblRef>(first(from)))
        return nullptr;
    const RangeTblEntry *rte = rte_at(level, first<RangeTblRef>(from)->rtindex);
    auto refers_out = [](Node *node) {
        auto *var = as<Var>(node);
        return (var && (var->varlevelsup > 0 || var->varattno == 0)) ||
               (is<RangeTblEntry>(node) && as<RangeTblEntry>(node)->rtekind == RTE_CTE);
    };
    return rte->rtekind == RTE_SUBQUERY && !rte->security_barrier &&
                   !contain_volatile_functions(as_node(level)) && !any_node(level, refers_out)
               ? rte->subquery
               : nullptr;
}

bool is_simple_sublink(const SubLink *link) {
    auto *inner = as<Query>(link->subselect);
    return only_joins_and_filters(inner) && inner->limitCount == nullptr &&
           inner->limitOffset == nullptr && inner->jointree->fromlist != NIL &&
           !contain_volatile_functions(as_node(link));
}

List *join_tree_conditions(const Query *level) {
    List *conditions = NIL;
    any_at_level(level->jointree, [&](Node *node) {
        if (auto *from = as<FromExpr>(node))
            conditions = list_concat(conditions, conjuncts_of(from->quals));
        else if (auto *join = as<JoinExpr>(node))
            conditions = list_concat(conditions, conjuncts_of(join->quals));
        return false;
    });
    return conditions;
}

bool is_sublink_test(const Node *condition) {
    return is<SubLink>(is_notclause(condition) ? first(as<BoolExpr>(condition)->args) : condition);
}

bool has_risky_condition(const Query *query) {
    int budget = max_inspected_parts;
    bool risky = false;
    for_each_level(const_cast<Query *>(query), [&](Query *level) {
        List *conditions = filtered(conjuncts_of(level->havingQual), [](Node *condition) {
            return !contain_aggs_of_level(condition, 0);
        });
        conditions = list_concat(conditions, join_tree_conditions(level));
        risky = risky || any_of(each(conditions), [&](Node *condition) {
                    return may_raise_when_merged(level, condition,
                                                 bms_num_members(tables_in(condition)) > 1, budget);
                });
    });
    return risky;
}

bool can_remove_fence(const Query *fenced, const Query *reader) {
    if (any_of(each<TargetEntry>(fenced->targetList), [&](const TargetEntry *output) {
            return feeds_constant_to_risky_call(output, reader);
        }))
        return false;
    if (!any_node(fenced, [](Node *node) {
            return is<JoinExpr>(node) || (is<FromExpr>(node) && as<FromExpr>(node)->quals);
        }))
        return true;
    return !has_risky_condition(reader) &&
           !any_of(each<TargetEntry>(fenced->targetList),
                   [](const TargetEntry *entry) { return may_raise_by_row(as_node(entry->expr)); });
}

void merge_range_table(Query *outer, Query *inner) {
    bool correlated = contain_vars_of_level(as_node(inner), 1);
    OffsetVarNodes(as_node(inner), list_length(outer->rtable), 0);
    IncrementVarSublevelsUp(as_node(inner), -1, 1);
    for (auto *rte : each<RangeTblEntry>(inner->rtable))
        rte->lateral |= correlated && rte->rtekind != RTE_RELATION && rte->rtekind != RTE_CTE &&
                        rte->rtekind != RTE_RESULT && rte->rtekind != RTE_NAMEDTUPLESTORE;
    outer->rtable = list_concat(outer->rtable, inner->rtable);
    outer->hasSubLinks |= inner->hasSubLinks;
    outer->hasRowSecurity |= inner->hasRowSecurity;
}

} // namespace mvrewrite
