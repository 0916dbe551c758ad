// What mvrewrite.views shows of a materialized view. It takes no lock and never waits.
#pragma once

#include "catalog/options.h"
#include "readiness/verdict.h"

namespace mvrewrite {

struct ViewStatus {
    bool enrolled = false;
    Reason why_not_enrolled; // if it is not; check_readiness() gives the same reason
    EnrolmentOptions options;
    const char *settings = nullptr; // "TimeZone=UTC, ...": those it depends on, as of its refresh
    std::optional<TimestampTz> refreshed_at;
    std::optional<TimestampTz> stale_since;
};

ViewStatus view_status(Oid view, Snapshot snapshot);

Reason why_not_enrolled(Oid view);

} // namespace mvrewrite
