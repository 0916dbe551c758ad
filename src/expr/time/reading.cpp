#include "expr/time/reading.h"

#include "expr/evaluate.h"
#include "expr/time/reader.h"
#include "pg/time_functions.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite::chrono {
namespace {

using Result = Reading::Result;

constexpr Micros longest_shift = 100 * one_year;

Step in_session_zone(Action action) {
    return {.action = action, .in_session_zone = 1};
}

std::int16_t add_input(Reading &reading, Node *input) {
    reading.inputs = lappend(reading.inputs, input);
    return static_cast<std::int16_t>(list_length(reading.inputs) - 1);
}

// A step with nothing but its zone; a null argument stands for the session's.
std::optional<Step> zone_step(Reading &reading, Node *argument) {
    if (argument == nullptr)
        return in_session_zone({});
    if (auto *constant = as<Const>(argument);
        constant != nullptr && !may_be_abbreviation(constant)) {
        std::optional<Zone> zone = zone_of_argument(constant);
        return zone ? std::optional(Step{.zone = *zone}) : std::nullopt;
    }
    if (!is_known_at_start(argument))
        return std::nullopt;
    return Step{.zone_input = add_input(reading, argument)};
}

void add_step(Reading &reading, Step step, Action action) {
    step.action = action;
    reading.chain.add(step);
}

bool is_cast_to_instant(const Call &call) {
    return call.function == F_TIMESTAMPTZ_TIMESTAMP || call.function == F_TIMESTAMPTZ_DATE;
}

// Adds a step whose `amount` is a time that no row has a say in.
bool add_timed_step(Reading &reading, Step step, Node *time, bool as_instant) {
    if (Call cast(time); is_cast_to_instant(cast))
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

const Interval *interval_of(const Node *expression) {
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

// The operands of number * interval.
std::pair<Node *, const Interval *> interval_multiple(const Node *expression) {
    Call product(expression);
    if (product.function == F_MUL_D_INTERVAL)
        return {product[0], interval_of(product[1])};
    if (product.function == F_INTERVAL_MUL)
        return {product[1], interval_of(product[0])};
    return {};
}

// The server adds months, then days, each on the clock, and then the rest to the instant.
Reading *read_sum(Node *time, Node *interval, int sign, Node *zone_argument = nullptr) {
    auto [factor, unit] = interval_multiple(interval);
    bool is_instant = exprType(time) == TIMESTAMPTZOID;
    if (auto *zero = as<Const>(time)) {
        if (unit == nullptr || unit->month != 0 || (is_instant && unit->day != 0) || sign < 0 ||
            zero->constisnull)
            return nullptr;
        return read_time_from_count(factor, unit->day * one_day + unit->time,
                                    time_of(zero->constvalue, zero->consttype));
    }

    Reading *reading = read_as(Result::Time, time);
    std::optional<Step> zone =
        reading != nullptr ? zone_step(*reading, zone_argument) : std::nullopt;
    if (!zone)
        return nullptr;
    auto on_the_clock = [&](Action action, int64 amount) {
        if (is_instant && amount != 0)
            add_step(*reading, *zone, Action::ToClock);
        if (amount != 0)
            reading->chain.add({.action = action, .amount = amount});
        if (is_instant && amount != 0)
            add_step(*reading, *zone, Action::ToInstant);
    };
    if (const Interval *amount = interval_of(interval)) {
        on_the_clock(Action::ShiftMonths, int64{sign} * amount->month);
        on_the_clock(Action::Shift, one_day * sign * amount->day);
        return add_shift(*reading, sign * amount->time) ? reading : nullptr;
    }
    if (unit == nullptr || unit->month != 0 || std::abs(unit->day) != 1 || unit->time != 0 ||
        !read_day_count(*reading, factor))
        return nullptr;
    on_the_clock(Action::ShiftSomeDays, one_year);
    return reading;
}

Reading *read_date_sum(Node *date, Node *days, int sign) {
    Reading *reading = read_as(Result::Time, date);
    if (reading == nullptr)
        return nullptr;
    if (std::optional<int64> count = whole_constant(days))
        return std::abs(*count) < longest_shift / one_day &&
                       add_shift(*reading, sign * *count * one_day)
                   ? reading
                   : nullptr;
    reading->chain.add({.action = Action::ShiftSomeDays, .amount = one_year});
    return read_day_count(*reading, days) ? reading : nullptr;
}

Reading *read_conversion(Action action, Node *time, Node *zone_argument = nullptr) {
    Reading *reading = read_as(Result::Time, time);
    std::optional<Step> zone =
        reading != nullptr ? zone_step(*reading, zone_argument) : std::nullopt;
    if (!zone)
        return nullptr;
    add_step(*reading, *zone, action);
    return reading;
}

// The time as a reading of the session's clock, rounded down.
Reading *read_floor(Node *time, const Grain &grain) {
    Reading *reading = exprType(time) == TIMESTAMPTZOID ? read_conversion(Action::ToClock, time)
                                                        : read_as(Result::Time, time);
    if (reading != nullptr)
        reading->chain.add({.action = Action::Floor, .grain = grain});
    return reading;
}

Reading *read_truncation(Node *unit, Node *time, Node *zone_argument = nullptr) {
    std::optional<Grain> grain = truncation_grain(as<Const>(unit));
    if (!grain || exprType(time) != TIMESTAMPTZOID)
        return grain ? read_floor(time, *grain) : nullptr;

    Reading *reading = read_as(Result::Time, time);
    std::optional<Step> zone =
        reading != nullptr ? zone_step(*reading, zone_argument) : std::nullopt;
    if (!zone)
        return nullptr;
    if (days_grain.nests_in(*grain)) {
        add_step(*reading, *zone, Action::ToClock);
        reading->chain.add({.action = Action::Floor, .grain = *grain});
        add_step(*reading, *zone, Action::ToInstant);
    } else if (grain->nests_in(seconds_grain)) {
        reading->chain.add({.action = Action::Floor, .grain = *grain});
    } else {
        zone->grain = *grain;
        add_step(*reading, *zone, Action::FloorInZone);
    }
    return reading;
}

Reading *read_bin(Node *stride, Node *time, Node *origin) {
    const Interval *interval = interval_of(stride);
    Micros width =
        interval != nullptr && interval->month == 0 ? interval->day * one_day + interval->time : 0;
    Reading *reading = width > 0 ? read_as(Result::Time, time) : nullptr;
    // filled_in moves the grain to the origin.
    Step step{.action = Action::Floor, .grain = {.width = width}};
    bool is_instant = exprType(time) == TIMESTAMPTZOID;
    return reading != nullptr && add_timed_step(*reading, step, origin, is_instant) ? reading
                                                                                    : nullptr;
}

Reading *read_field(Node *name, Node *time, Oid result_type) {
    std::optional<Unit> unit = extracted_unit(as<Const>(name));
    if (!unit)
        return nullptr;
    bool is_epoch = unit->field == Field::Epoch;
    Reading *reading = is_epoch ? read_as(Result::Time, time) : read_floor(time, unit->grain);
    if (reading != nullptr) {
        reading->result = is_epoch ? Result::Count : Result::Field;
        reading->field = unit->field;
        reading->count = {.roundings = is_epoch && result_type == FLOAT8OID ? 1 : 0};
    }
    return reading;
}

Reading *read_text(Node *time, Node *pattern) {
    std::optional<Pattern> printed = read_pattern(as<Const>(pattern));
    Reading *reading = printed ? read_floor(time, printed->grain) : nullptr;
    if (reading != nullptr) {
        reading->result = Result::Text;
        reading->pattern = as<Const>(pattern);
    }
    return reading;
}

Reading *read_precision(Node *time, Node *digits) {
    std::optional<int64> count = whole_constant(digits);
    Reading *reading = count && *count >= 0 ? read_as(Result::Time, time) : nullptr;
    if (reading != nullptr)
        reading->chain.add(
            {.action = Action::Round, .grain = Grain::every(resolution_for(*count))});
    return reading;
}

Reading *read_function(Node *expression) {
    Call call(expression);
    switch (call.function) {
    case F_TIMESTAMP_DATE:
        return read_as(Result::Time, call[0]);
    case F_DATE_TIMESTAMP:
    case F_DATE_TIMESTAMPTZ:
        return read_floor(call[0], days_grain);
    case F_TIMESTAMP_TIMESTAMPTZ:
        return read_conversion(Action::ToClock, call[0]);
    case F_TIMESTAMPTZ_DATE:
    case F_TIMESTAMPTZ_TIMESTAMP:
        return read_conversion(Action::ToInstant, call[0]);
    case F_TIMEZONE_TEXT_TIMESTAMPTZ:
    case F_TIMEZONE_INTERVAL_TIMESTAMPTZ:
        return read_conversion(Action::ToClock, call[1], call[0]);
    case F_TIMEZONE_TEXT_TIMESTAMP:
    case F_TIMEZONE_INTERVAL_TIMESTAMP:
        return read_conversion(Action::ToInstant, call[1], call[0]);
    case F_TIMESTAMP_TIMESTAMP_INT4:
    case F_TIMESTAMPTZ_TIMESTAMPTZ_INT4:
        return read_precision(call[0], call[1]);
    case F_DATE_TRUNC_TEXT_TIMESTAMP:
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
        return read_truncation(call[0], call[1]);
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
        return read_truncation(call[0], call[1], call[2]);
    case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
    case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ:
        return read_bin(call[0], call[1], call[2]);
    case F_EXTRACT_TEXT_DATE:
    case F_EXTRACT_TEXT_TIMESTAMP:
    case F_EXTRACT_TEXT_TIMESTAMPTZ:
    case F_DATE_PART_TEXT_DATE:
    case F_DATE_PART_TEXT_TIMESTAMP:
    case F_DATE_PART_TEXT_TIMESTAMPTZ:
        return read_field(call[0], call[1], exprType(expression));
    case F_TO_CHAR_TIMESTAMP_TEXT:
    case F_TO_CHAR_TIMESTAMPTZ_TEXT:
        return read_text(call[0], call[1]);
    case F_TO_TIMESTAMP_FLOAT8:
        return read_time_from_count(call[0], one_second, unix_epoch);
    case InvalidOid:
        return nullptr;
    default:
        return read_arithmetic(expression);
    }
}

Reading *read_operator(Node *expression) {
    Call call(expression);
    switch (call.function) {
    case F_DATE_PL_INTERVAL:
    case F_TIMESTAMP_PL_INTERVAL:
    case F_TIMESTAMPTZ_PL_INTERVAL:
    case date_add_function:
        return read_sum(call[0], call[1], 1);
    case F_INTERVAL_PL_DATE:
    case F_INTERVAL_PL_TIMESTAMP:
    case F_INTERVAL_PL_TIMESTAMPTZ:
        return read_sum(call[1], call[0], 1);
    case F_DATE_MI_INTERVAL:
    case F_TIMESTAMP_MI_INTERVAL:
    case F_TIMESTAMPTZ_MI_INTERVAL:
    case date_subtract_function:
        return read_sum(call[0], call[1], -1);
    case date_add_in_zone_function:
        return read_sum(call[0], call[1], 1, call[2]);
    case date_subtract_in_zone_function:
        return read_sum(call[0], call[1], -1, call[2]);
    case F_DATE_PLI:
        return read_date_sum(call[0], call[1], 1);
    case F_INTEGER_PL_DATE:
        return read_date_sum(call[1], call[0], 1);
    case F_DATE_MII:
        return read_date_sum(call[0], call[1], -1);
    case timestamptz_at_local_function:
        return read_conversion(Action::ToClock, call[0]);
    case timestamp_at_local_function:
        return read_conversion(Action::ToInstant, call[0]);
    default:
        return read_function(expression);
    }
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
        reading->chain.add(in_session_zone(Action::ToInstant));
    if (bound->strategy == BTGreaterStrategyNumber || bound->strategy == BTLessEqualStrategyNumber)
        add_shift(*reading, -1);

    Step step{.action = Action::AtLeast};
    Result subject = std::exchange(reading->result, Result::Condition);
    if (subject == Result::Time)
        return add_timed_step(*reading, step, bound->value, of_instant || with_instant) ? reading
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

} // namespace

Reading *read_time(Node *expression) {
    check_stack_depth();
    Oid type = exprType(expression);
    if (type == BOOLOID)
        return read_condition(expression);
    Reading *reading = read_operator(expression);
    if (reading != nullptr || !is_time_type(type) || is<Const>(expression))
        return reading;

    reading = make<Reading>(expression);
    if (Micros resolution = resolution_of(expression); resolution > 1)
        reading->chain.add({.action = Action::Floor, .grain = Grain::every(resolution)});
    return reading;
}

Reading *read_as(Result result, Node *expression) {
    Reading *reading = read_time(expression);
    return reading != nullptr && reading->result == result ? reading : nullptr;
}

bool add_shift(Reading &reading, Micros amount) {
    if (amount != 0)
        reading.chain.add({.action = Action::Shift, .amount = amount});
    return std::abs(amount) < longest_shift;
}

std::optional<Bound> as_bound(const Node *condition) {
    auto *test = as<OpExpr>(condition);
    if (test == nullptr || list_length(test->args) != 2)
        return std::nullopt;
    Bound bound{first(test->args), 0, second(test->args)};
    bound.strategy = ordering_of(test->opno, exprType(bound.subject)).strategy;
    if (bound.strategy == 0 ||
        is_time_type(exprType(bound.subject)) != is_time_type(exprType(bound.value)))
        return std::nullopt;
    if (contain_vars_of_level(bound.value, 0))
        bound = {bound.value, commuted(bound.strategy), bound.subject};
    if (contain_vars_of_level(bound.value, 0) || contain_volatile_functions(bound.value))
        return std::nullopt;
    return bound;
}

Micros resolution_of(const Node *time) {
    if (exprType(time) == DATEOID)
        return one_day;
    return is<Var>(time) && exprTypmod(time) >= 0 ? resolution_for(exprTypmod(time)) : 1;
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

Node *mvrewrite::time_behind(const Node *view_output) {
    using namespace chrono;
    Reading *reading =
        is_time_type(exprType(view_output)) ? nullptr : read_time(as_node(view_output));
    bool stands_for_time =
        reading != nullptr && (reading->result == Result::Count || reading->result == Result::Text);
    return stands_for_time && !contain_aggs_of_level(reading->raw, 0) ? reading->raw : nullptr;
}
