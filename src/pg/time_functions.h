// Built-in functions of time that not every server version has. Where one is missing, its name
// stands for an OID that no function gets, so that a switch can list it all the same.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

#if PG_VERSION_NUM >= 160000
constexpr Oid date_add_function = F_DATE_ADD_TIMESTAMPTZ_INTERVAL;
constexpr Oid date_add_in_zone_function = F_DATE_ADD_TIMESTAMPTZ_INTERVAL_TEXT;
constexpr Oid date_subtract_function = F_DATE_SUBTRACT_TIMESTAMPTZ_INTERVAL;
constexpr Oid date_subtract_in_zone_function = F_DATE_SUBTRACT_TIMESTAMPTZ_INTERVAL_TEXT;
#else
constexpr Oid date_add_function = 9001;
constexpr Oid date_add_in_zone_function = 9002;
constexpr Oid date_subtract_function = 9003;
constexpr Oid date_subtract_in_zone_function = 9004;
#endif

#if PG_VERSION_NUM >= 170000
constexpr Oid timestamp_at_local_function = F_TIMEZONE_TIMESTAMP;
constexpr Oid timestamptz_at_local_function = F_TIMEZONE_TIMESTAMPTZ;
#else
constexpr Oid timestamp_at_local_function = 9005;
constexpr Oid timestamptz_at_local_function = 9006;
#endif

} // namespace mvrewrite
