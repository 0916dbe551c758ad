#include "flatten/anti_joins.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "flatten/levels.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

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

const Var *null_tested_column(const Node *condition, NullTestType kind) {
    auto *test = as<NullTest>(condition);
    auto *column =
        test && test->nulltesttype == kind && !test->argisrow ? as<Var>(test->arg) : nullptr;
    return column != nullptr && column->varlevelsup == 0 && column->varattno > 0 ? column : nullptr;
}

// Where the join tree left-joins this table alone, with no outer join above that could pad it.
Node **left_join_to(int table, Node **slot) {
    check_stack_depth();
    if (auto *from = as<FromExpr>(*slot)) {
        ListCell *cell;
        foreach (cell, from->fromlist)
            if (Node **found = left_join_to(table, reinterpret_cast<Node **>(&lfirst(cell))))
                return found;
        return nullptr;
    }
    auto *join = as<JoinExpr>(*slot);
    if (join == nullptr || (join->jointype != JOIN_LEFT && join->jointype != JOIN_INNER))
        return nullptr;
    auto *right = as<RangeTblRef>(join->rarg);
    return join->jointype == JOIN_LEFT && right != nullptr && right->rtindex == table
               ? slot
               : left_join_to(table, &join->larg);
}

bool is_compared(const Var *column, const Node *on) {
    return any_of(each(conjuncts_of(on)), [&](Node *condition) {
        auto test = as_comparison(condition);
        return test && (equal(test->left, column) || equal(test->right, column));
    });
}

int count_reads(const void *tree, int table) {
    int reads = 0;
    any_var(tree, [&](Var *var) { return reads += var->varno == table, false; });
    return reads;
}

Node *has_no_partner(const Query *level, int table, const Node *on) {
    Query *partners = empty_select();
    partners->rtable = list_of(rte_at(level, table));
    Node *condition = deep_copy(on);
    IncrementVarSublevelsUp(condition, 1, 0);
    any_at_level(condition, [&](Node *node) {
        if (auto *var = as<Var>(node); var && var->varlevelsup == 1 && var->varno == table) {
            var->varlevelsup = 0;
            var->varnosyn = var->varno = 1;
        }
        return false;
    });
    partners->jointree = makeFromExpr(list_of(rte_reference(1)), condition);
    return as_node(make_notclause(as_expr(exists(partners))));
}

} // namespace

bool tests_padding(const Query *level, const Node *condition, NullTestType kind) {
    const Var *column = null_tested_column(condition, kind);
    return column != nullptr &&
           bms_is_member(column->varattno, constraints_of(rte_at(level, column->varno)).not_null);
}

bool left_join_as_not_exists(Query *level, const Query *statement) {
    List *conditions = conjuncts_of(level->jointree->quals);
    for (Node *test : each(conditions)) {
        const Var *column = null_tested_column(test, IS_NULL);
        if (column == nullptr || rte_at(level, column->varno)->rtekind != RTE_RELATION)
            continue;
        int table = column->varno;
        Node **slot = left_join_to(table, reinterpret_cast<Node **>(&level->jointree));
        auto *join = slot != nullptr ? as<JoinExpr>(*slot) : nullptr;
        // The test may be what keeps rows from a condition that can fail.
        if (join == nullptr || rte_at(level, table)->tablesample ||
            checkExprHasSubLink(join->quals) ||
            !(tests_padding(level, test, IS_NULL) || is_compared(column, join->quals)) ||
            count_reads(level, table) != count_reads(join->quals, table) + 1 ||
            contain_volatile_functions(as_node(level)) || has_risky_condition(statement))
            continue;
        Node *unmatched = has_no_partner(level, table, join->quals);
        *slot = join->larg;
        level->jointree->quals =
            all_true(lappend(list_delete_ptr(list_copy(conditions), test), unmatched));
        lfirst(list_nth_cell(level->rtable, table - 1)) = unused_rte();
        level->hasSubLinks = true;
        return true;
    }
    return false;
}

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
