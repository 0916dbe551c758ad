// A time plus an interval or a number of days.
#include "expr/time/reader.h"
#include "pg/time_functions.h"

namespace mvrewrite::chrono {
namespace {

// The operands of number * interval.
std::pair<Node *, const Interval *> interval_multiple(const Node *expression) {
    Call product(expression);
    if (product.function == F_MUL_D_INTERVAL)
        return {product[0], interval_constant(product[1])};
    if (product.function == F_INTERVAL_MUL)
        return {product[1], interval_constant(product[0])};
    return {};
}

// Is the expression a small whole number, made of the day numbers of `reading.raw`? Adds those to
// `reading.amounts`.
bool is_day_count(Reading &reading, Node *expression) {
    check_stack_depth();
    if (std::optional<int64> constant = whole_constant(expression))
        return std::abs(*constant) <= 31;
    Call call(expression);
    Operation operation = operation_of(call.function);
    if (operation != Operation::None)
        return operation != Operation::Multiply && operation != Operation::Divide &&
               all_of(each(call.arguments),
                      [&](Node *operand) { return is_day_count(reading, operand); });
    Reading *day = read_as(Result::Field, expression);
    reading.amounts = lappend(reading.amounts, expression);
    return day != nullptr && equal(day->raw, reading.raw) && list_length(reading.amounts) <= 3 &&
           (day->field == Field::Weekday || day->field == Field::IsoWeekday ||
            day->field == Field::DayOfMonth);
}

// A date less its own day of the week is the Sunday before it.
bool add_weeks_from_sunday(Reading &reading, Node *days, int sign) {
    if (Call call(days); operation_of(call.function) == Operation::Negate)
        return add_weeks_from_sunday(reading, call[0], -sign);
    else if (operation_of(call.function) == Operation::Convert)
        return add_weeks_from_sunday(reading, call[0], sign);
    Reading *day = sign < 0 ? read_as(Result::Field, days) : nullptr;
    if (day == nullptr || day->field != Field::Weekday || day->chain != reading.chain ||
        !equal(day->raw, reading.raw) || !equal(day->inputs, reading.inputs) || day->amounts != NIL)
        return false;
    reading.chain.add({.action = Action::Floor, .grain = weeks_grain.shifted(-one_day)});
    reading.loses_infinity = true;
    return true;
}

// The server adds months and days to the clock's reading, not to the instant.
bool add_on_clock(Reading &reading, const Step &step, bool is_instant, Node *zone) {
    if (step.amount == 0)
        return true;
    if (is_instant && !add_in_zone(reading, {.action = Action::ToClock}, zone))
        return false;
    reading.chain.add(step);
    return !is_instant || add_in_zone(reading, {.action = Action::ToInstant}, zone);
}

bool add_days(Reading &reading, Node *days, int sign, bool is_instant, Node *zone) {
    if (std::optional<int64> count = whole_constant(days))
        return std::abs(*count) < longest_shift / one_day &&
               add_on_clock(reading, {.action = Action::Shift, .amount = sign * *count * one_day},
                            is_instant, zone);
    return add_weeks_from_sunday(reading, days, sign) ||
           (is_day_count(reading, days) &&
            add_on_clock(reading, {.action = Action::ShiftSomeDays, .amount = one_year}, is_instant,
                         zone));
}

bool add_interval(Reading &reading, Node *interval, int sign, bool is_instant, Node *zone) {
    if (const Interval *amount = interval_constant(interval))
        return add_on_clock(reading,
                            {.action = Action::ShiftMonths, .amount = int64{sign} * amount->month},
                            is_instant, zone) &&
               add_on_clock(reading,
                            {.action = Action::Shift, .amount = one_day * sign * amount->day},
                            is_instant, zone) &&
               add_shift(reading, sign * amount->time);
    auto [factor, unit] = interval_multiple(interval);
    return unit != nullptr && unit->month == 0 && std::abs(unit->day) == 1 && unit->time == 0 &&
           add_days(reading, factor, sign * unit->day, is_instant, zone);
}

Reading *read_sum(Node *time, Node *interval, int sign, Node *zone = nullptr) {
    bool is_instant = exprType(time) == TIMESTAMPTZOID;
    auto *zero = as<Const>(time);
    if (zero == nullptr) {
        Reading *reading = read_as(Result::Time, time);
        return reading != nullptr && add_interval(*reading, interval, sign, is_instant, zone)
                   ? reading
                   : nullptr;
    }

    // timestamp 'epoch' + seconds * interval '1 second'
    auto [count, unit] = interval_multiple(interval);
    if (unit == nullptr || unit->month != 0 || (is_instant && unit->day != 0) || sign < 0 ||
        zero->constisnull)
        return nullptr;
    return read_time_from_count(count, unit->day * one_day + unit->time,
                                time_of(zero->constvalue, zero->consttype));
}

Reading *read_date_sum(Node *date, Node *days, int sign) {
    Reading *reading = read_as(Result::Time, date);
    return reading != nullptr && add_days(*reading, days, sign, false, nullptr) ? reading : nullptr;
}

} // namespace

Reading *read_shift(const Call &call) {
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
    default:
        return nullptr;
    }
}

} // namespace mvrewrite::chrono
