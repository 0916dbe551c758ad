#include "expr/clauses.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "pg/walk.h"

extern "C" {
#include "parser/parse_agg.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

void collect(const Node *node, InnerJoin &result) {
    check_stack_depth();
    if (!is_inner_join(node)) {
        result.items = lappend(result.items, as_node(node));
        return;
    }
    auto *from = as<FromExpr>(node);
    auto *join = as<JoinExpr>(node);
    for (Node *item : each(from ? from->fromlist : list_of(join->larg, join->rarg)))
        collect(item, result);
    result.conditions =
        list_concat(result.conditions, conjuncts_of(from ? from->quals : join->quals));
}

} // namespace

bool is_inner_join(const Node *join_tree) {
    auto *join = as<JoinExpr>(join_tree);
    return is<FromExpr>(join_tree) || (join != nullptr && join->jointype == JOIN_INNER);
}

bool is_full_join(Node *node) {
    return is<JoinExpr>(node) && as<JoinExpr>(node)->jointype == JOIN_FULL;
}

InnerJoin inner_join_of(const Node *join_tree) {
    InnerJoin result;
    collect(join_tree, result);
    return result;
}

List *group_keys(const Query *query) {
    return get_sortgrouplist_exprs(query->groupClause, query->targetList);
}

bool has_unusual_key(const Query *level) {
    return any_of(each<SortGroupClause>(level->groupClause), [&](SortGroupClause *clause) {
        Node *key = get_sortgroupclause_expr(clause, level->targetList);
        return (level->hasTargetSRFs && expression_returns_set(key)) ||
               clause->eqop != lookup_type_cache(exprType(key), TYPECACHE_EQ_OPR)->eq_opr;
    });
}

List *grouping_sets_of(const Query *query) {
    List *sets = expand_grouping_sets(query->groupingSets, query->groupDistinct, -1);
    return mapped<List>(sets, [&](const List *references) {
        return filtered<SortGroupClause>(query->groupClause, [&](const SortGroupClause *key) {
            return list_member_int(references, static_cast<int>(key->tleSortGroupRef));
        });
    });
}

List *operands_of(const SetOperationStmt *operation) {
    check_stack_depth();
    List *operands = NIL;
    for (Node *side : {operation->larg, operation->rarg}) {
        auto *inner = as<SetOperationStmt>(side);
        bool continues = inner && inner->op == operation->op && inner->all == operation->all &&
                         equal(inner->colTypes, operation->colTypes) &&
                         equal(inner->colCollations, operation->colCollations);
        operands = continues ? list_concat(operands, operands_of(inner)) : lappend(operands, side);
    }
    return operands;
}

bool is_plain_union_all(const Query *query) {
    auto *top = as<SetOperationStmt>(query->setOperations);
    return top->op == SETOP_UNION && top->all && all_of(each(operands_of(top)), is<RangeTblRef>);
}

bool is_join_equality(const Node *condition) {
    auto test = as_comparison(condition);
    return test && test->strategy == BTEqualStrategyNumber && !is<Const>(test->right) &&
           bms_num_members(tables_in(condition)) > 1;
}

Bitmapset *tables_in(const void *tree) {
    Bitmapset *tables = nullptr;
    any_var(tree, [&](Var *var) {
        tables = bms_add_member(tables, var->varno);
        return false;
    });
    return tables;
}

} // namespace mvrewrite
