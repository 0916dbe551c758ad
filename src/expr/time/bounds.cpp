// Comparisons of a time with a value that is the same for all rows.
#include "expr/time/reader.h"

extern "C" {
#include "utils/typcache.h"
}

namespace mvrewrite::chrono {

std::optional<Bound> as_bound(const Node *condition) {
    auto *test = as<OpExpr>(condition);
    if (test == nullptr || list_length(test->args) != 2)
        return std::nullopt;
    Bound bound{first(test->args), 0, second(test->args)};
    Oid type = exprType(bound.subject);
    if (is_time_type(type) != is_time_type(exprType(bound.value)))
        return std::nullopt;
    // ordering_of leaves out the comparisons of a timestamptz with the other two types.
    bound.strategy =
        is_time_type(type)
            ? get_op_opfamily_strategy(test->opno,
                                       lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf)
            : ordering_of(test->opno, type).strategy;
    if (bound.strategy == 0)
        return std::nullopt;
    if (contain_vars_of_level(bound.value, 0))
        bound = {bound.value, commuted(bound.strategy), bound.subject};
    if (contain_vars_of_level(bound.value, 0) || contain_volatile_functions(bound.value))
        return std::nullopt;
    return bound;
}

// All four inequalities are, or deny, "at least".
Reading *read_condition(Node *condition) {
    std::optional<Bound> bound = as_bound(condition);
    if (!bound || bound->strategy == BTEqualStrategyNumber || bound->strategy == not_equal_strategy)
        return nullptr;
    Reading *reading = read_time(bound->subject);
    if (reading == nullptr)
        return nullptr;
    bool of_instant = exprType(bound->subject) == TIMESTAMPTZOID;
    bool with_instant = exprType(bound->value) == TIMESTAMPTZOID;
    if (reading->result == Result::Time && with_instant && !of_instant)
        reading->chain.add({.action = Action::ToInstant, .in_session_zone = 1});
    if (bound->strategy == BTGreaterStrategyNumber || bound->strategy == BTLessEqualStrategyNumber)
        add_shift(*reading, -1);

    Step step{.action = Action::AtLeast};
    Result subject = std::exchange(reading->result, Result::Condition);
    if (subject == Result::Time)
        return add_at_time(*reading, step, bound->value, of_instant || with_instant) ? reading
                                                                                     : nullptr;

    std::optional<int64> units = whole_constant(bound->value);
    const Count &count = reading->count;
    if (subject != Result::Count || !units || std::abs(*units) > longest_shift * 2 / count.unit)
        return nullptr;
    assume_enough_digits(*reading, exprType(bound->subject));
    step.amount = count.zero + *units * count.unit;
    reading->chain.add(step);
    return reading;
}

} // namespace mvrewrite::chrono
