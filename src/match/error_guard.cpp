#include "match/error_guard.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/equivalences.h"
#include "expr/evaluate.h"
#include "flatten/levels.h"
#include "pg/memory.h"

extern "C" {
#include "access/transam.h"
}

namespace mvrewrite {
namespace {

// Like `name LIKE $1` or `tags @> '{a}'`, which fail only for a malformed right side.
bool is_search(const Node *condition) {
    auto *test = as<OpExpr>(condition);
    return test != nullptr && test->opno < FirstGenbkiObjectId && list_length(test->args) == 2 &&
           !may_raise_by_row(first(test->args)) && bms_is_empty(tables_in(second(test->args))) &&
           !contain_aggs_of_level(second(test->args), 0);
}

// Given a.x = b.x, the planner tests f(a.x) = b.x on a's scan.
bool waits_for_join(const Node *condition, const Equivalences &classes) {
    auto is_tied_to_own_table = [&](Node *operand) {
        Bitmapset *tables = tables_in(operand);
        return !is<Var>(operand) && bms_num_members(tables) == 1 &&
               any_of(each(classes.class_of(operand)), [&](Node *peer) {
                   return is<Var>(peer) && bms_equal(tables_in(peer), tables);
               });
    };
    auto test = is_join_equality(condition) ? as_comparison(condition) : std::nullopt;
    return test ? !is_tied_to_own_table(test->left) && !is_tied_to_own_table(test->right)
                : bms_num_members(tables_in(condition)) > 1;
}

// A table's own conditions come before the joins, and cheap ones first. Of equally cheap ones the
// equalities are last, since the planner takes them out of the list and derives them again.
struct Turn {
    bool joins;
    Cost cost;
    bool is_equality;
    int position;

    auto operator<=>(const Turn &) const = default;
};

Turn turn_of(const Node *condition, int position, const Equivalences &classes) {
    auto test = as_comparison(condition);
    Node *as_planned = deep_copy(condition);
    convert_saop_to_hashed_saop(as_planned);
    return {waits_for_join(condition, classes), cost_to_test(as_planned),
            test && test->strategy == BTEqualStrategyNumber, position};
}

} // namespace

bool is_risky(const Node *condition) {
    return may_raise_by_row(condition) && !is_search(condition);
}

List *in_tested_order(List *conditions) {
    List *risky = list_length(conditions) > 1 ? filtered(conditions, is_risky) : NIL;
    if (list_length(risky) < 2)
        return conditions;
    Equivalences classes(conditions);
    Vector<Turn> turns;
    for (int i = 0; i < list_length(risky); i++)
        turns.push_back(turn_of(nth(risky, i), i, classes));
    std::sort(turns.begin(), turns.end());
    List *ordered = list_difference_ptr(conditions, risky);
    for (const Turn &turn : turns)
        ordered = lappend(ordered, nth(risky, turn.position));
    return ordered;
}

bool keeps_its_turn(const Node *original, const Node *rewritten) {
    return cost_to_test(original) == cost_to_test(rewritten);
}

List *guarded(const List *conditions, const List *earlier) {
    List *risky = filtered(conditions, is_risky);
    List *harmless = list_difference_ptr(conditions, risky);
    if (risky == NIL || list_length(conditions) + list_length(earlier) == 1)
        return list_copy(conditions);
    List *all = list_concat_copy(earlier, conditions);
    List *in_turn = list_concat(in_tested_order(filtered(earlier, is_risky)), risky);
    if (List *safe = list_difference_ptr(all, in_turn))
        in_turn = lcons(all_true(safe), in_turn);
    // Not AND, which goes on after a NULL.
    Node *test = nullptr;
    for (int i = list_length(in_turn) - 1; i >= 0; i--)
        test = test ? case_when(nth(in_turn, i), test, bool_const(false)) : nth(in_turn, i);
    return lappend(harmless, test);
}

List *guarded_within(const Bitmapset *tables, const List *conditions, const List *earlier) {
    List *own = filtered(conditions, [&](Node *condition) {
        return !is_sublink_test(condition) && bms_is_subset(tables_in(condition), tables);
    });
    return list_concat(guarded(own, earlier), list_difference_ptr(conditions, own));
}

} // namespace mvrewrite
