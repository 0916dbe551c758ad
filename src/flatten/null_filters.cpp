#include "flatten/null_filters.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/identity.h"
#include "flatten/levels.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Under such a filter the analysis has made count(*) of count(x).
bool may_be_aggregated(const Expr *column, const Query *level) {
    bool only_counts = true;
    return any_at_level(level->targetList,
                        [&](Node *node) {
                            Node *argument =
                                is<Aggref>(node) ? aggregate_argument(as<Aggref>(node)) : nullptr;
                            only_counts &= argument == nullptr;
                            return equal(argument, column);
                        }) ||
           only_counts;
}

List *null_filters(const Query *level) {
    return filtered(conjuncts_of(level->jointree->quals), [&](Node *condition) {
        auto *test = as<NullTest>(condition);
        return test != nullptr && test->nulltesttype == IS_NOT_NULL && is<Var>(test->arg) &&
               may_be_aggregated(test->arg, level);
    });
}

Node *with_filter(Node *node, const List *tests) {
    auto *call = as<Aggref>(node);
    if (call == nullptr)
        return map_children(node, [&](Node *child) { return with_filter(child, tests); });
    call = flat_copy(call);
    call->aggfilter = as_expr(
        all_true(list_concat_unique(deep_copy(tests), conjuncts_of(as_node(call->aggfilter)))));
    return as_node(call);
}

// The rows that WHERE kept out will reach the keys and the aggregates' own filters.
bool minds_more_rows(const Query *level) {
    return any_of(each(group_keys(level)),
                  [](Node *key) { return may_raise_by_row(key) || !equal_is_identical(key); }) ||
           any_at_level(list_of(level->targetList, level->havingQual), [](Node *node) {
               auto *call = as<Aggref>(node);
               return call != nullptr &&
                      (call->agglevelsup > 0 || aggregate_kind(call) == AggregateKind::Other ||
                       may_raise_by_row(as_node(call->aggfilter)));
           });
}

} // namespace

bool filters_aggregated_nulls(const Query *level) {
    return level->commandType == CMD_SELECT && level->hasAggs && null_filters(level) != NIL;
}

bool move_null_filters_into_aggregates(Query *level, const Query *statement) {
    if (level->groupingSets != NIL || level->hasSubLinks || has_unusual_key(level) ||
        any_of(each<RangeTblEntry>(level->rtable), [](auto *rte) { return rte->lateral; }) ||
        contain_volatile_functions(as_node(level)) || minds_more_rows(level) ||
        has_risky_condition(statement))
        return false;
    List *tests = null_filters(level);
    level->jointree->quals =
        where_clause(list_difference_ptr(conjuncts_of(level->jointree->quals), tests));
    level->targetList = as<List>(with_filter(as_node(level->targetList), tests));
    Node *having = level->havingQual ? with_filter(level->havingQual, tests) : nullptr;
    if (level->groupClause != NIL) {
        Aggref *rows = aggregate(F_COUNT_, nullptr, all_true(deep_copy(tests)));
        Node *has_rows = comparison(BTGreaterStrategyNumber, as_node(rows), int8_const(0));
        having = having ? case_when(has_rows, having, bool_const(false)) : has_rows;
    }
    level->havingQual = having;
    return true;
}

} // namespace mvrewrite
