#include "flatten/anti_joins.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "flatten/levels.h"

namespace mvrewrite {
namespace {

Var *compared_column(const Query *inner) {
    for (Node *condition : each(conjuncts_of(inner->jointree->quals)))
        if (auto test = as_comparison(condition))
            for (Node *operand : {test->left, test->right})
                if (is<Var>(operand) && as<Var>(operand)->varlevelsup == 0)
                    return as<Var>(operand);
    return nullptr;
}

Query *anti_joined(const Node *condition) {
    auto *link =
        is_notclause(condition) ? as<SubLink>(first(as<BoolExpr>(condition)->args)) : nullptr;
    if (link == nullptr || link->subLinkType != EXISTS_SUBLINK || !is_simple_sublink(link))
        return nullptr;
    auto *inner = as<Query>(link->subselect);
    Query *rest = flat_copy(inner);
    rest->jointree = makeFromExpr(inner->jointree->fromlist, nullptr);
    return compared_column(inner) != nullptr && !contain_vars_of_level(as_node(rest), 1) ? inner
                                                                                         : nullptr;
}

} // namespace

Query *not_exists_as_left_joins(const Query *level) {
    if (!level->hasSubLinks || !any_of(each(conjuncts_of(level->jointree->quals)), anti_joined))
        return nullptr;
    Query *result = deep_copy(level);
    List *conditions = NIL;
    for (Node *condition : each(conjuncts_of(result->jointree->quals))) {
        if (Query *inner = anti_joined(condition)) {
            Var *column = compared_column(inner);
            merge_range_table(result, inner);
            JoinExpr *join = makeNode(JoinExpr);
            join->jointype = JOIN_LEFT;
            join->larg = as_node(makeFromExpr(result->jointree->fromlist, nullptr));
            join->rarg = as_node(makeFromExpr(inner->jointree->fromlist, nullptr));
            join->quals = inner->jointree->quals;
            result->jointree->fromlist = list_of(join);
            condition = null_test(IS_NULL, as_node(flat_copy(column)));
        }
        conditions = lappend(conditions, condition);
    }
    result->jointree->quals = all_true(conditions);
    return result;
}

} // namespace mvrewrite
