#include "expr/time/reading.h"

#include "expr/time/reader.h"
#include "pg/time_functions.h"

namespace mvrewrite::chrono {
namespace {

// Of timestamp(digits).
Micros resolution_for(int64 digits) {
    Micros resolution = 1;
    for (; digits < 6; ++digits)
        resolution *= 10;
    return resolution;
}

Reading *read_in_zone(const Step &step, Node *time, Node *zone) {
    Reading *reading = read_as(Result::Time, time);
    return reading != nullptr && add_in_zone(*reading, step, zone) ? reading : nullptr;
}

Reading *read_conversion(Action action, Node *time, Node *zone = nullptr) {
    return read_in_zone({.action = action}, time, zone);
}

// Rounds down the time as the zone's clock reads it.
Reading *read_floor(Node *time, const Grain &grain, Node *zone = nullptr) {
    Reading *reading = exprType(time) == TIMESTAMPTZOID
                           ? read_conversion(Action::ToClock, time, zone)
                           : read_as(Result::Time, time);
    Step floor{.action = Action::Floor, .grain = grain};
    if (reading != nullptr && !reading->chain.ends_in(floor))
        reading->chain.add(floor);
    return reading;
}

Reading *read_truncation(Node *unit, Node *time, Node *zone = nullptr) {
    std::optional<Grain> grain = truncation_grain(as<Const>(unit));
    if (!grain)
        return nullptr;
    if (exprType(time) != TIMESTAMPTZOID)
        return read_floor(time, *grain);
    if (!days_grain.nests_in(*grain))
        return read_in_zone({.action = Action::FloorInZone, .grain = *grain}, time, zone);
    Reading *reading = read_floor(time, *grain, zone);
    return reading != nullptr && add_in_zone(*reading, {.action = Action::ToInstant}, zone)
               ? reading
               : nullptr;
}

Reading *read_bin(Node *stride, Node *time, Node *origin) {
    const Interval *interval = interval_constant(stride);
    Micros width =
        interval != nullptr && interval->month == 0 ? interval->day * one_day + interval->time : 0;
    Reading *reading = width > 0 ? read_as(Result::Time, time) : nullptr;
    // filled_in moves the grain to the origin.
    Step step{.action = Action::Floor, .grain = {.width = width}};
    bool is_instant = exprType(time) == TIMESTAMPTZOID;
    return reading != nullptr && add_at_time(*reading, step, origin, is_instant) ? reading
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
        reading->loses_infinity = true;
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
    case timestamptz_at_local_function:
        return read_conversion(Action::ToClock, call[0]);
    case F_TIMESTAMPTZ_DATE:
    case F_TIMESTAMPTZ_TIMESTAMP:
    case timestamp_at_local_function:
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
    default:
        return is_time_type(exprType(expression)) ? read_shift(call) : read_arithmetic(expression);
    }
}

} // namespace

Reading *read_time(Node *expression) {
    check_stack_depth();
    Oid type = exprType(expression);
    if (type == BOOLOID)
        return read_condition(expression);
    Reading *reading = read_function(expression);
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

Micros resolution_of(const Node *time) {
    if (exprType(time) == DATEOID)
        return one_day;
    return is<Var>(time) && exprTypmod(time) >= 0 ? resolution_for(exprTypmod(time)) : 1;
}

} // namespace mvrewrite::chrono

Node *mvrewrite::time_behind(const Node *view_output) {
    using namespace chrono;
    Reading *reading = read_time(as_node(view_output));
    bool needs_range = reading != nullptr && reading->needs_range();
    return needs_range && !contain_aggs_of_level(reading->raw, 0) ? reading->raw : nullptr;
}
