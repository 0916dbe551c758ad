#include "flatten/levels.h"

#include "expr/evaluate.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool has_risky_condition(const Query *query) {
    return any_node(query, [](Node *node) {
        auto *from = as<FromExpr>(node);
        auto *join = as<JoinExpr>(node);
        return may_raise_by_row(from ? from->quals : join ? join->quals : nullptr);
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

bool is_simple_sublink(const SubLink *link) {
    auto *inner = as<Query>(link->subselect);
    return only_joins_and_filters(inner) && inner->limitCount == nullptr &&
           inner->limitOffset == nullptr && inner->jointree->fromlist != NIL &&
           !contain_volatile_functions(as_node(link));
}

bool can_remove_fence(const Query *fenced, const Query *reader) {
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
