// The lookup of time zone abbreviations, whose signature depends on the server version.
#pragma once

#include "pg/server.h"

extern "C" {
#include "parser/scansup.h"
#include "utils/datetime.h"
}

namespace mvrewrite {

// From 18 on, those that TimeZone has used come before timezone_abbreviations.
constexpr bool abbreviations_follow_time_zone = PG_VERSION_NUM >= 180000;

// TZ or DTZ, with the seconds east of Greenwich; DYNTZ; or UNKNOWN_FIELD if it is no abbreviation.
inline int zone_abbreviation(const char *name, int *seconds) {
    char *lower = downcase_truncate_identifier(name, static_cast<int>(strlen(name)), false);
    pg_tz *rules = nullptr;
#if PG_VERSION_NUM >= 160000
    int kind = UNKNOWN_FIELD;
    DateTimeErrorExtra extra;
    return DecodeTimezoneAbbrev(0, lower, &kind, seconds, &rules, &extra) == 0 ? kind : DYNTZ;
#else
    return DecodeTimezoneAbbrev(0, lower, seconds, &rules);
#endif
}

} // namespace mvrewrite
