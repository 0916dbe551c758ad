// The operands that are not the time itself: zones, origins, intervals and numbers. What only an
// execution can tell of them is left open in a chain, and filled in later.
#include "expr/evaluate.h"
#include "expr/time/reader.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite::chrono {
namespace {

std::int16_t add_input(Reading &reading, Node *input) {
    reading.inputs = list_append_unique(reading.inputs, input);
    auto inputs = each(reading.inputs);
    auto is_it = [&](Node *other) { return equal(other, input); };
    return static_cast<std::int16_t>(std::find_if(inputs.begin(), inputs.end(), is_it).index);
}

} // namespace

bool add_in_zone(Reading &reading, Step step, Node *argument) {
    auto *constant = as<Const>(argument);
    if (argument == nullptr) {
        step.in_session_zone = 1;
    } else if (constant != nullptr && !may_be_abbreviation(constant)) {
        std::optional<Zone> zone = zone_of_argument(constant);
        if (!zone)
            return false;
        step.zone = *zone;
    } else if (is_known_at_start(argument)) {
        step.zone_input = add_input(reading, argument);
    } else {
        return false;
    }
    reading.chain.add(step);
    return true;
}

bool add_at_time(Reading &reading, Step step, Node *time, bool as_instant) {
    if (Call cast(time);
        cast.function == F_TIMESTAMPTZ_TIMESTAMP || cast.function == F_TIMESTAMPTZ_DATE)
        time = cast[0];
    step.in_session_zone = as_instant && exprType(time) != TIMESTAMPTZOID ? 1 : 0;
    auto *constant = as<Const>(time);
    if (constant != nullptr && !constant->constisnull)
        step.amount = time_of(constant->constvalue, constant->consttype);
    else if (is_known_at_start(time))
        step.time_input = add_input(reading, time);
    else
        return false;
    reading.chain.add(step);
    return true;
}

bool add_shift(Reading &reading, Micros amount) {
    if (amount != 0)
        reading.chain.add({.action = Action::Shift, .amount = amount});
    return std::abs(amount) < longest_shift;
}

const Interval *interval_constant(const Node *expression) {
    auto *constant = as<Const>(expression);
    if (constant == nullptr || constant->constisnull)
        return nullptr;
    const Interval *interval = DatumGetIntervalP(constant->constvalue);
    auto is_within = [](int64 value, int64 limit) { return -limit < value && value < limit; };
    bool is_moderate = is_within(interval->month, longest_shift / one_year * 12) &&
                       is_within(interval->day, longest_shift / one_day) &&
                       is_within(interval->time, longest_shift);
    return is_moderate ? interval : nullptr;
}

std::optional<int64> whole_constant(const Node *expression) {
    auto *constant = as<Const>(expression);
    if (constant == nullptr || constant->constisnull)
        return std::nullopt;
    double value = NAN;
    if (is_integer(constant->consttype)) {
        value = static_cast<double>(integer_value(constant));
    } else if (constant->consttype == FLOAT8OID) {
        value = DatumGetFloat8(constant->constvalue);
    } else if (constant->consttype == NUMERICOID) {
        Datum number = constant->constvalue;
        if (DatumGetBool(DirectFunctionCall2(numeric_eq, number,
                                             DirectFunctionCall1(numeric_floor, number))))
            value = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, number));
    }
    if (!(std::abs(value) < 1e15) || value != std::floor(value))
        return std::nullopt;
    return static_cast<int64>(value);
}

std::optional<Chain> filled_in(const Chain &chain, const Zone &session, const List *inputs) {
    Chain result;
    for (Step step : chain.steps()) {
        std::optional<Zone> zone = step.in_session_zone != 0 ? session : step.zone;
        if (step.zone_input >= 0)
            zone = zone_of_argument(nth<Const>(inputs, step.zone_input));
        if (step.time_input >= 0) {
            const Const *time = nth<Const>(inputs, step.time_input);
            step.amount =
                time->constisnull ? plus_infinity : time_of(time->constvalue, time->consttype);
        }
        if (!zone || step.amount < earliest_time || step.amount > latest_time)
            return std::nullopt;

        if (step.action == Action::AtLeast || step.action == Action::Floor)
            step.amount = instant_of(std::exchange(*zone, {}), step.amount);
        if (step.action == Action::Floor)
            step.grain = step.grain.shifted(std::exchange(step.amount, 0));
        result.add(
            {.action = step.action, .amount = step.amount, .grain = step.grain, .zone = *zone});
    }
    return result;
}

} // namespace mvrewrite::chrono
