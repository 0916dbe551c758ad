// The server's time zones, under the names that settings and queries give them.
#pragma once

#include "expr/time/steps.h"
#include "pg/server.h"

namespace mvrewrite::chrono {

Zone session_zone();

// As TimeZone reads the name.
std::optional<Zone> zone_of_setting(const char *name);

// As AT TIME ZONE reads a text or an interval. Nothing for an abbreviation whose offset has
// changed.
std::optional<Zone> zone_of_argument(const Const *argument);

// Might the argument mean something else under other settings, as 'IST' may?
bool may_be_abbreviation(const Const *argument);

// A name that AT TIME ZONE and TimeZone both read as these rules, whatever the settings.
const char *unambiguous_name(const pg_tz *rules);

// Are these settings one zone, down to its abbreviations?
bool is_same_zone(const char *name, const pg_tz *rules);

// The instant that the server takes a finite clock reading for.
Micros instant_of(const Zone &zone, Micros reading);

// A date, timestamp or timestamptz as a time. Dates past the last timestamp count as that.
Micros time_of(Datum value, Oid type);
Datum time_datum(Micros time, Oid type);

inline bool is_time_type(Oid type) {
    return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID;
}

inline bool is_finite(Micros time) {
    return time != minus_infinity && time != plus_infinity;
}

} // namespace mvrewrite::chrono
