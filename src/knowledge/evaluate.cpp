// Expressions over the lattice: what is known of a node, from what is known of its operands.
#include "expr/evaluate.h"
#include "knowledge/calls.h"
#include "knowledge/facts.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
}

namespace mvrewrite {
namespace {

// Callers ask about each node of a nest in turn, which must not take quadratic time.
constexpr int max_depth = 32;

// Does the conversion keep NULL as NULL, and values as values? A user's input function may not.
bool is_built_in_conversion(const CoerceViaIO *conversion) {
    return conversion->resulttype < FirstGenbkiObjectId;
}

// The call's value for known arguments.
Knowledge compute(const Node *call, std::span<const Knowledge> values) {
    Node *with_constants = map_children(call, [&](Node *arguments) {
        const Knowledge *value = values.data();
        return as_node(mapped(as<List>(arguments),
                              [&](Node *model) { return constant_like(model, *value++); }));
    });
    const Const *result = try_evaluate(with_constants);
    return result != nullptr ? knowledge_of(result) : Knowledge::error();
}

} // namespace

Knowledge Facts::evaluate(const Node *expression) const {
    check_stack_depth();
    if (expression == nullptr) // a CASE without ELSE
        return Knowledge::null();
    expression = unlabelled(expression);
    if (const auto *constant = as<Const>(expression))
        return knowledge_of(constant);
    if (depth_ == max_depth)
        return Knowledge::top();
    depth_++;
    Knowledge computed = evaluate_node(expression);
    depth_--;
    // That a filter passes no error does not make the query empty: it makes it fail.
    return computed.is_error() ? computed : meet(computed, pinned(expression));
}

Knowledge Facts::evaluate_node(const Node *expression) const {
    switch (nodeTag(expression)) {
    case T_Var:
        return of_column(as<Var>(expression));
    case T_FuncExpr:
    case T_OpExpr:
        return evaluate_call(expression);
    case T_BoolExpr:
    case T_BooleanTest:
    case T_NullTest:
    case T_DistinctExpr:
    case T_ScalarArrayOpExpr:
        return evaluate_condition(expression);
    case T_CaseExpr: {
        Knowledge result = Knowledge::bottom();
        for_each_branch(as<CaseExpr>(expression),
                        [&](const Node *branch) { result = join(result, evaluate(branch)); });
        return result;
    }
    case T_CoalesceExpr:
        return evaluate_coalesce(as<CoalesceExpr>(expression)->args);
    case T_MinMaxExpr:
        return evaluate_extreme(as<MinMaxExpr>(expression)->args);
    case T_NullIfExpr:
        return evaluate_nullif(expression);
    case T_CoerceViaIO: {
        const auto *conversion = as<CoerceViaIO>(expression);
        return is_built_in_conversion(conversion) ? evaluate(as_node(conversion->arg)).nullness()
                                                  : Knowledge::top();
    }
    case T_CoerceToDomain: // never a literal, which would skip the domain's checks
        return join(evaluate(as_node(as<CoerceToDomain>(expression)->arg)), Knowledge::not_null());
    case T_Aggref:
        return evaluate_aggregate(as<Aggref>(expression));
    case T_WindowFunc:
        return evaluate_window(as<WindowFunc>(expression));
    case T_SubLink: {
        SubLinkType type = as<SubLink>(expression)->subLinkType;
        return type == EXISTS_SUBLINK || type == ARRAY_SUBLINK ? Knowledge::not_null()
                                                               : Knowledge::top();
    }
    case T_ArrayExpr:
    case T_RowExpr:
    case T_GroupingFunc:
        return Knowledge::not_null();
    default:
        return Knowledge::top();
    }
}

Knowledge Facts::evaluate_call(const Node *expression) const {
    Call call(expression);
    SmallVector<Knowledge, 4> values;
    for (const Node *argument : each(call.arguments()))
        values.push_back(evaluate(argument));
    auto some = [&](bool (Knowledge::*test)() const) { return std::ranges::any_of(values, test); };
    auto every = [&](bool (Knowledge::*test)() const) { return std::ranges::all_of(values, test); };

    if (some(&Knowledge::is_bottom))
        return Knowledge::bottom();
    if (some(&Knowledge::is_null) && call.is_strict())
        return Knowledge::null();
    if (every(&Knowledge::is_known) && can_evaluate_node(expression, true))
        return compute(expression, {values.data(), values.size()});
    if (every(&Knowledge::never_null) && call.is_total())
        return some(&Knowledge::is_error) ? Knowledge::error() : Knowledge::not_null();
    return Knowledge::top();
}

Knowledge Facts::evaluate_coalesce(const List *arguments) const {
    Knowledge result = Knowledge::bottom();
    for (const Node *argument : each(arguments)) {
        Knowledge value = evaluate(argument);
        result = join(result, meet(value, Knowledge::not_null()));
        if (value.never_null())
            return result;
    }
    return join(result, Knowledge::null());
}

// GREATEST and LEAST return one of their arguments, and pass over NULLs.
Knowledge Facts::evaluate_extreme(const List *arguments) const {
    Knowledge result = Knowledge::bottom();
    bool has_value = false;
    for (const Node *argument : each(arguments)) {
        Knowledge value = evaluate(argument);
        result = join(result, value);
        has_value |= value.never_null();
    }
    return has_value ? meet(result, Knowledge::not_null()) : result;
}

Knowledge Facts::evaluate_nullif(const Node *expression) const {
    Call call(expression);
    std::array values{evaluate(first(call.arguments())), evaluate(second(call.arguments()))};
    if (values[0].is_constant() && values[1].is_constant() && can_evaluate_node(expression, true))
        return compute(expression, values);
    return values[1].always_null() ? values[0] : join(values[0], Knowledge::null());
}

// Visits the results that some row may reach, each under what its conditions show.
void Facts::for_each_branch(const CaseExpr *choice, FunctionRef<void(const Node *)> visit) const {
    // The conditions of CASE x WHEN ... read x through a placeholder, which differs from CASE to
    // CASE and so must not be pinned.
    bool is_searched = choice->arg == nullptr;
    bool compares_null = !is_searched && evaluate(as_node(choice->arg)).always_null();
    std::size_t outside = pins_.size();
    bool falls_through = true;
    for (const auto *branch : each<CaseWhen>(choice->args)) {
        const Node *condition = as_node(branch->expr);
        if (compares_null && is<OpExpr>(condition) && Call(condition).is_strict() &&
            is<CaseTestExpr>(unlabelled(first(Call(condition).arguments()))))
            continue;
        Truth outcomes = truth(condition);
        std::size_t before = pins_.size();
        if (outcomes.yes) {
            if (is_searched)
                learn(condition, true);
            visit(as_node(branch->result));
            forget_pins_after(before);
        }
        falls_through = outcomes.no || outcomes.unknown;
        if (!falls_through)
            break;
        if (is_searched && !outcomes.unknown)
            learn(condition, false);
    }
    if (falls_through)
        visit(as_node(choice->defresult));
    forget_pins_after(outside);
}

} // namespace mvrewrite
