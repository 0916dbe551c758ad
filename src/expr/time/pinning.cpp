#include "expr/time/pinning.h"

#include "expr/time/arithmetic.h"
#include "expr/time/reader.h"
#include "pg/time_functions.h"
#include "pg/walk.h"

namespace mvrewrite::chrono {
namespace {

// As the server adds an interval: months and days on the clock, one after the other.
Node *sum_in(const Zone &zone, Node *instant, const Node *interval, int sign) {
    const Interval *amount = interval_constant(interval);
    if (amount == nullptr)
        return nullptr;
    auto on_clock = [&](Micros length, int months) {
        if (length != 0 || months != 0)
            instant = instant_at(
                zone, infix(clock_at(zone, instant), "+", interval_const(length, months)));
    };
    on_clock(0, sign * amount->month);
    on_clock(one_day * sign * amount->day, 0);
    return moved(instant, sign * amount->time);
}

Node *truncation_in(const Zone &zone, Node *unit, Node *instant) {
    if (zone.rules == nullptr)
        return instant_at(
            zone, call(F_DATE_TRUNC_TEXT_TIMESTAMP, list_of(unit, clock_at(zone, instant))));
    return call(F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT,
                list_of(unit, instant, text_const(unambiguous_name(zone.rules))));
}

Node *field_in(const Zone &zone, Oid function, Node *name, Node *instant) {
    std::optional<Unit> unit = extracted_unit(as<Const>(name));
    return unit && unit->field != Field::Epoch
               ? call(function, list_of(name, clock_at(zone, instant)))
               : nullptr;
}

// Null if the node needs no zone, or is not one of ours.
Node *in_zone(const Zone &zone, const Call &of) {
    switch (of.function) {
    case F_DATE_TIMESTAMPTZ:
        return cast_to(DATEOID, clock_at(zone, of[0]));
    case F_TIMESTAMP_TIMESTAMPTZ:
    case timestamptz_at_local_function:
        return clock_at(zone, of[0]);
    case F_TIMESTAMPTZ_DATE:
    case F_TIMESTAMPTZ_TIMESTAMP:
    case timestamp_at_local_function:
        return instant_at(zone, of[0]);
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
        return truncation_in(zone, of[0], of[1]);
    case F_EXTRACT_TEXT_TIMESTAMPTZ:
        return field_in(zone, F_EXTRACT_TEXT_TIMESTAMP, of[0], of[1]);
    case F_DATE_PART_TEXT_TIMESTAMPTZ:
        return field_in(zone, F_DATE_PART_TEXT_TIMESTAMP, of[0], of[1]);
    case F_TO_CHAR_TIMESTAMPTZ_TEXT:
        return read_pattern(as<Const>(of[1]))
                   ? call(F_TO_CHAR_TIMESTAMP_TEXT, list_of(clock_at(zone, of[0]), of[1]))
                   : nullptr;
    case F_TIMESTAMPTZ_PL_INTERVAL:
    case date_add_function:
        return sum_in(zone, of[0], of[1], 1);
    case F_INTERVAL_PL_TIMESTAMPTZ:
        return sum_in(zone, of[1], of[0], 1);
    case F_TIMESTAMPTZ_MI_INTERVAL:
    case date_subtract_function:
        return sum_in(zone, of[0], of[1], -1);
    default:
        return nullptr;
    }
}

Node *pinned(Node *expression, const Zone &zone) {
    Node *copy = map_children(expression, [&](Node *child) { return pinned(child, zone); });
    Node *named = in_zone(zone, Call(copy));
    return named != nullptr ? labelled_like(copy, named) : copy;
}

} // namespace
} // namespace mvrewrite::chrono

Node *mvrewrite::pinned_to_zone(Node *expression, const char *zone) {
    return chrono::pinned(expression, chrono::zone_of_setting(zone).value_or(chrono::Zone{}));
}
