// The query half of expr/same.h.
#include "expr/same.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "pg/normal_form.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

List *outputs_of(const Query *query) {
    return get_tlist_exprs(query->targetList, false);
}

int count_sources(const Query *query) {
    return list_length(filtered<RangeTblEntry>(
        query->rtable, [](const RangeTblEntry *rte) { return rte->rtekind != RTE_RESULT; }));
}

const CommonTableExpr *cte_named(const Query *owner, const char *name) {
    for (auto *cte : each<CommonTableExpr>(owner->cteList))
        if (strcmp(cte->ctename, name) == 0)
            return cte;
    elog(ERROR, "CTE \"%s\" not found", name);
}

// SEARCH and CYCLE name columns, so their names must agree.
bool same_search_and_cycle(const CommonTableExpr *a, const CommonTableExpr *b) {
    return equal(a->search_clause, b->search_clause) && equal(a->cycle_clause, b->cycle_clause) &&
           ((!a->search_clause && !a->cycle_clause) || equal(a->ctecolnames, b->ctecolnames));
}

} // namespace

bool Comparer::pair(Pairing &level, int index_in_a, int index_in_b) {
    const Pairing *saved = std::exchange(level_, &level);
    List *columns = NIL;
    bool alike =
        same_source(level, rte_at(level.a, index_in_a), rte_at(level.b, index_in_b), columns);
    level_ = saved;
    if (alike)
        level.entries[index_in_b] = {index_in_a, columns};
    return alike;
}

bool Comparer::same_source(Pairing &level, const RangeTblEntry *a, const RangeTblEntry *b,
                           List *&columns) {
    if (--budget_ < 0 || a->rtekind != b->rtekind || a->securityQuals != NIL)
        return false;
    switch (a->rtekind) {
    case RTE_RELATION:
        return same_relation(a, b) && a->tablesample == nullptr && b->tablesample == nullptr;
    case RTE_FUNCTION:
        return a->funcordinality == b->funcordinality && same(a->functions, b->functions);
    case RTE_VALUES:
        return same(a->values_lists, b->values_lists);
    case RTE_TABLEFUNC:
        return same(a->tablefunc, b->tablefunc);
    case RTE_CTE:
        return same_cte(a, b);
    case RTE_SUBQUERY:
        return same_rows(a->subquery, b->subquery, [&] {
            // Order counts even without LIMIT: array_agg above it would show it.
            if (!same_order_and_limit() ||
                (level.a->setOperations && !is_plain_union_all(level.a) && !same_outputs()))
                return false;
            List *offered = outputs_of(a->subquery);
            int count = list_length(offered);
            for (Node *output : each(outputs_of(b->subquery))) {
                int own = list_length(columns);
                int found = own < count && same(nth(offered, own), output) ? own + 1 : 0;
                for (int i = 0; found == 0 && i < count; i++)
                    found = same(nth(offered, i), output) ? i + 1 : 0;
                columns = lappend_int(columns, found);
            }
            return true;
        });
    default:
        return false;
    }
}

bool Comparer::same_cte(const RangeTblEntry *a, const RangeTblEntry *b) {
    const Pairing *owner = level_;
    for (Index up = 0; up < a->ctelevelsup && owner != nullptr; up++)
        owner = owner->outer;
    if (owner == nullptr || a->ctelevelsup != b->ctelevelsup ||
        a->self_reference != b->self_reference)
        return false;
    if (a->self_reference) // to the two that are being compared
        return true;
    const CommonTableExpr *x = cte_named(owner->a, a->ctename);
    const CommonTableExpr *y = cte_named(owner->b, b->ctename);
    const Pairing *saved = std::exchange(level_, owner);
    bool alike =
        same_search_and_cycle(x, y) && same_query(as<Query>(x->ctequery), as<Query>(y->ctequery));
    level_ = saved;
    return alike;
}

bool Comparer::same_rows(const Query *a, const Query *b, FunctionRef<bool()> accept) {
    check_stack_depth();
    CHECK_FOR_INTERRUPTS();
    if (a->commandType != CMD_SELECT || b->commandType != CMD_SELECT || a->rowMarks ||
        b->rowMarks || is_grouped(a) != is_grouped(b) || a->hasDistinctOn != b->hasDistinctOn ||
        a->hasTargetSRFs != b->hasTargetSRFs || count_sources(a) != count_sources(b))
        return false;
    Pairing level(a, b, level_);
    const Pairing *saved = std::exchange(level_, &level);
    bool alike = pair_all(level, 1, [&] { return same_clauses() && accept(); });
    level_ = saved;
    return alike;
}

bool Comparer::pair_all(Pairing &level, int turn, FunctionRef<bool()> accept) {
    check_stack_depth();
    // Two rounds, since a lateral entry can be compared only after those that it refers to.
    int count = list_length(level.b->rtable);
    auto is_due = [&] {
        const RangeTblEntry *rte = rte_at(level.b, (turn - 1) % count + 1);
        return rte->rtekind != RTE_RESULT && rte->lateral == (turn > count);
    };
    while (turn <= 2 * count && !is_due())
        turn++;
    if (turn > 2 * count)
        return accept();
    int index_in_b = (turn - 1) % count + 1;
    for (int index = 1; index <= list_length(level.a->rtable) && budget_ > 0; index++) {
        if (level.is_taken(index) || !pair(level, index, index_in_b))
            continue;
        if (pair_all(level, turn + 1, accept))
            return true;
        level.entries[index_in_b] = {};
    }
    return false;
}

bool Comparer::same_query(const Query *a, const Query *b) {
    return same_rows(a, b, [&] { return same_order_and_limit() && same_outputs(); });
}

bool Comparer::same_outputs() {
    return same(outputs_of(level_->a), outputs_of(level_->b));
}

bool Comparer::same_order_and_limit() {
    const Query *a = level_->a;
    const Query *b = level_->b;
    return same_keys(a->sortClause, b->sortClause, true) && same(a->limitCount, b->limitCount) &&
           same(a->limitOffset, b->limitOffset) &&
           (a->limitOption == LIMIT_OPTION_WITH_TIES) == (b->limitOption == LIMIT_OPTION_WITH_TIES);
}

bool Comparer::same_clauses() {
    const Query *a = level_->a;
    const Query *b = level_->b;
    return same_set_operation(a->setOperations, b->setOperations) &&
           same_join_tree(as_node(a->jointree), as_node(b->jointree)) &&
           same_keys(a->groupClause, b->groupClause, false) && same_grouping_sets() &&
           same(a->havingQual, b->havingQual) &&
           same_keys(a->distinctClause, b->distinctClause, false) &&
           (!a->hasDistinctOn || same_keys(a->sortClause, b->sortClause, true)) &&
           (!a->hasTargetSRFs ||
            same(get_tlist_exprs(a->targetList, true), get_tlist_exprs(b->targetList, true)));
}

bool Comparer::same_keys(const List *a, const List *b, bool ordered) {
    auto alike = [&](Node *left, Node *right) {
        auto *x = as<SortGroupClause>(left);
        auto *y = as<SortGroupClause>(right);
        return x->eqop == y->eqop &&
               (!ordered || (x->sortop == y->sortop && x->nulls_first == y->nulls_first)) &&
               same_output(get_sortgroupclause_expr(x, level_->a->targetList),
                           get_sortgroupclause_expr(y, level_->b->targetList));
    };
    if (!ordered)
        return same_in_any_order(a, b, alike);
    int position = 0;
    return list_length(a) == list_length(b) &&
           all_of(each(a), [&](Node *key) { return alike(key, nth(b, position++)); });
}

bool Comparer::same_grouping_sets() {
    if (level_->a->groupingSets == NIL || level_->b->groupingSets == NIL)
        return level_->a->groupingSets == level_->b->groupingSets;
    return same_in_any_order(
        grouping_sets_of(level_->a), grouping_sets_of(level_->b),
        [&](Node *a, Node *b) { return same_keys(as<List>(a), as<List>(b), false); });
}

bool Comparer::same_join_tree(const Node *a, const Node *b) {
    check_stack_depth();
    auto alike = [&](Node *x, Node *y) { return same_join_tree(x, y); };
    if (is_inner_join(a) || is_inner_join(b)) {
        InnerJoin x = inner_join_of(a);
        InnerJoin y = inner_join_of(b);
        return same_in_any_order(x.items, y.items, alike) &&
               same(where_clause(x.conditions), where_clause(y.conditions));
    }
    if (nodeTag(a) != nodeTag(b))
        return false;
    if (auto *reference = as<RangeTblRef>(b))
        return level_->entries[reference->rtindex].index == as<RangeTblRef>(a)->rtindex;
    const JoinExpr *x = as<JoinExpr>(a), *y = as<JoinExpr>(b);
    bool full = x->jointype == JOIN_FULL;
    bool straight = x->jointype == y->jointype;
    return full == (y->jointype == JOIN_FULL) && same(x->quals, y->quals) &&
           ((straight && alike(x->larg, y->larg) && alike(x->rarg, y->rarg)) ||
            ((full || !straight) && alike(x->larg, y->rarg) && alike(x->rarg, y->larg)));
}

bool Comparer::same_set_operation(const Node *a, const Node *b) {
    check_stack_depth();
    if (a == nullptr || b == nullptr || nodeTag(a) != nodeTag(b))
        return a == b;
    if (is<RangeTblRef>(a))
        return same_join_tree(a, b);
    const SetOperationStmt *x = as<SetOperationStmt>(a), *y = as<SetOperationStmt>(b);
    auto alike = [&](Node *left, Node *right) { return same_set_operation(left, right); };
    return x->op == y->op && x->all == y->all &&
           (is_plain_union_all(level_->a) ||
            (equal(x->colTypes, y->colTypes) && equal(x->colCollations, y->colCollations))) &&
           (x->op == SETOP_EXCEPT ? alike(x->larg, y->larg) && alike(x->rarg, y->rarg)
                                  : same_in_any_order(operands_of(x), operands_of(y), alike));
}

} // namespace mvrewrite
