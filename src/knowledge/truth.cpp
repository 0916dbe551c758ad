// Conditions in three-valued logic. The lattice cannot say "false or NULL", which is what NULL AND
// x is, so these work on the set of possible outcomes.
#include "expr/evaluate.h"
#include "knowledge/calls.h"
#include "knowledge/facts.h"

extern "C" {
#include "utils/array.h"
}

namespace mvrewrite {

Facts::Truth Facts::truth(const Node *condition) const {
    check_stack_depth();
    if (const auto *connective = as<BoolExpr>(condition))
        return truth_of_connective(connective);
    if (const auto *test = as<BooleanTest>(condition))
        return truth_of_test(test);
    if (const auto *test = as<ScalarArrayOpExpr>(condition))
        return truth_of_list_test(test);
    if (condition != nullptr && IsA(condition, DistinctExpr))
        return truth_of_distinct(condition);
    if (const auto *test = as<NullTest>(condition)) {
        Knowledge value = evaluate(as_node(test->arg));
        bool may_be_null = !value.never_null() || test->argisrow;
        bool may_have_value = !value.always_null();
        return test->nulltesttype == IS_NULL ? Truth{may_be_null, may_have_value}
                                             : Truth{may_have_value, may_be_null};
    }
    if (const auto *choice = as<CaseExpr>(condition)) {
        Truth all;
        for_each_branch(choice, [&](const Node *branch) {
            Truth one = truth(branch);
            all = {all.yes || one.yes, all.no || one.no, all.unknown || one.unknown};
        });
        return all;
    }
    Knowledge value = evaluate(condition);
    if (value.is_constant())
        return {DatumGetBool(value.value().datum), !DatumGetBool(value.value().datum)};
    return {!value.always_null(), !value.always_null(), !value.never_null()};
}

Knowledge Facts::evaluate_condition(const Node *condition) const {
    Truth outcomes = truth(condition);
    Knowledge result = outcomes.unknown ? Knowledge::null() : Knowledge::bottom();
    if (outcomes.yes)
        result = join(result, knowledge_of(true));
    return outcomes.no ? join(result, knowledge_of(false)) : result;
}

// OR is AND with true and false exchanged.
Facts::Truth Facts::truth_of_connective(const BoolExpr *connective) const {
    auto negated = [](Truth value) { return Truth{value.no, value.yes, value.unknown}; };
    if (connective->boolop == NOT_EXPR)
        return negated(truth(first(connective->args)));

    bool is_or = connective->boolop == OR_EXPR;
    Truth all{.yes = true};
    for (const Node *part : each(connective->args)) {
        Truth one = is_or ? negated(truth(part)) : truth(part);
        all = {all.yes && one.yes, all.no || one.no,
               (all.unknown && (one.yes || one.unknown)) || (all.yes && one.unknown)};
    }
    return is_or ? negated(all) : all;
}

Facts::Truth Facts::truth_of_test(const BooleanTest *test) const {
    auto [yes, no, unknown] = truth(as_node(test->arg));
    switch (test->booltesttype) {
    case IS_TRUE:
        return {yes, no || unknown};
    case IS_NOT_TRUE:
        return {no || unknown, yes};
    case IS_FALSE:
        return {no, yes || unknown};
    case IS_NOT_FALSE:
        return {yes || unknown, no};
    case IS_UNKNOWN:
        return {unknown, yes || no};
    case IS_NOT_UNKNOWN:
        return {yes || no, unknown};
    }
    pg_unreachable();
}

Facts::Truth Facts::truth_of_distinct(const Node *test) const {
    Call call(test);
    Knowledge left = evaluate(first(call.arguments()));
    Knowledge right = evaluate(second(call.arguments()));
    if (!left.always_null() && !right.always_null())
        return {true, true, !call.is_total()};
    const Knowledge &other = left.always_null() ? right : left;
    return {!other.always_null(), !other.never_null()};
}

Facts::Truth Facts::truth_of_list_test(const ScalarArrayOpExpr *test) const {
    Call call(as_node(test));
    const Node *array = second(test->args);
    Knowledge value = evaluate(first(test->args));
    if (value.always_null() && call.is_strict()) {
        bool may_be_empty = !has_elements(array);
        return {may_be_empty && !test->useOr, may_be_empty && test->useOr, true};
    }

    const auto *constant = as<Const>(array);
    const auto *list = as<ArrayExpr>(array);
    bool is_literal =
        list != nullptr ? all_of(each(list->elements), is<Const>) : constant != nullptr;
    if (is_literal && value.is_constant() && can_evaluate_node(as_node(test), true)) {
        ScalarArrayOpExpr *known = flat_copy(test);
        known->args = list_of(constant_like(first(test->args), value), as_node(array));
        if (const Const *result = try_evaluate(as_node(known)))
            return truth(as_node(result));
    }

    bool never_unknown = value.never_null() && call.is_total();
    if (list != nullptr && !list->multidims) {
        Truth outcomes{!test->useOr, test->useOr, !never_unknown};
        for (const Node *element : each(list->elements)) {
            Knowledge item = evaluate(element);
            outcomes.unknown |= !item.never_null();
            if (!item.always_null() || !call.is_strict())
                outcomes.yes = outcomes.no = true;
        }
        return outcomes;
    }
    never_unknown = never_unknown && constant != nullptr && !constant->constisnull &&
                    !array_contains_nulls(DatumGetArrayTypeP(constant->constvalue));
    bool may_compare = !evaluate(array).always_null();
    return {may_compare, may_compare, !never_unknown};
}

} // namespace mvrewrite
