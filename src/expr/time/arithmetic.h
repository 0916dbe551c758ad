// Expressions that compute with times, whatever the session's TimeZone.
#pragma once

#include "expr/build.h"
#include "expr/time/zone.h"

namespace mvrewrite::chrono {

Node *constant_of(Oid type, Datum value);
Node *time_const(Micros time, Oid type);
Node *interval_const(Micros length, int months = 0);
Node *float8_const(double value);
Node *text_const(const char *text);

// The same microseconds as a date, timestamp or timestamptz.
Node *retyped(Oid type, Node *time);

// The time plus a fixed length. A date stays one if it can.
Node *moved(Node *time, Micros amount);

// AT TIME ZONE, either way. The operand is retyped as needed.
Node *clock_at(const Zone &zone, Node *instant);
Node *instant_at(const Zone &zone, Node *reading);

} // namespace mvrewrite::chrono
