// What the last attempt to refresh each view came to, since the server started. Without shared
// memory nothing is kept.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

struct LastAttempt {
    TimestampTz started;
    double milliseconds;
    const char *error; // null if it succeeded
};

void reserve_attempts();

// Both are about a view of this database. The attempt has just ended.
void record_attempt(Oid view, TimestampTz started, const char *error);
std::optional<LastAttempt> last_attempt(Oid view);

} // namespace mvrewrite
