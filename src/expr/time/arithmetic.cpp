#include "expr/time/arithmetic.h"

#include "pg/memory.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite::chrono {
namespace {

Node *at_time_zone(const char *name, Node *time) {
    Oid function =
        exprType(time) == TIMESTAMPOID ? F_TIMEZONE_TEXT_TIMESTAMP : F_TIMEZONE_TEXT_TIMESTAMPTZ;
    return call(function, list_of(text_const(name), time));
}

} // namespace

Node *constant_of(Oid type, Datum value) {
    int16 length = 0;
    bool by_value = false;
    get_typlenbyval(type, &length, &by_value);
    return as_node(makeConst(type, -1, get_typcollation(type), length, value, false, by_value));
}

Node *time_const(Micros time, Oid type) {
    return constant_of(type, time_datum(time, type));
}

Node *interval_const(Micros length, int months) {
    return constant_of(INTERVALOID, IntervalPGetDatum(make<Interval>(length, 0, months)));
}

Node *float8_const(double value) {
    return constant_of(FLOAT8OID, Float8GetDatum(value));
}

Node *text_const(const char *text) {
    return constant_of(TEXTOID, CStringGetTextDatum(text));
}

Node *retyped(Oid type, Node *time) {
    if (exprType(time) == type)
        return time;
    if (exprType(time) == TIMESTAMPTZOID)
        return cast_to(type, at_time_zone("UTC", time));
    return type == TIMESTAMPTZOID ? at_time_zone("UTC", cast_to(TIMESTAMPOID, time))
                                  : cast_to(type, time);
}

Node *moved(Node *time, Micros amount) {
    if (amount == 0)
        return time;
    bool in_days = exprType(time) == DATEOID && amount % one_day == 0;
    Micros length = std::abs(amount);
    return infix(time, amount > 0 ? "+" : "-",
                 in_days ? int4_const(static_cast<int32>(length / one_day))
                         : interval_const(length));
}

Node *clock_at(const Zone &zone, Node *instant) {
    if (zone.rules == nullptr)
        return retyped(TIMESTAMPOID, moved(instant, zone.offset));
    return at_time_zone(unambiguous_name(zone.rules), retyped(TIMESTAMPTZOID, instant));
}

Node *instant_at(const Zone &zone, Node *reading) {
    if (zone.rules == nullptr)
        return retyped(TIMESTAMPTZOID, moved(reading, -zone.offset));
    return at_time_zone(unambiguous_name(zone.rules), retyped(TIMESTAMPOID, reading));
}

} // namespace mvrewrite::chrono
