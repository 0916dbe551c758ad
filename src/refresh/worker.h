// The background workers that refresh the views enrolled with refresh_every.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

// For _PG_init; does nothing unless the library is being preloaded.
void install_worker();

// A schedule of this database has changed; the worker looks again once the transaction commits.
void wake_worker_at_commit();

// refresh_view(), noted as an attempt if it succeeds.
const char *refresh_and_record(Oid view);

// What the last attempt on a view of this database came to, since the server started.
struct LastAttempt {
    TimestampTz started;
    double milliseconds;
    const char *error; // null if it succeeded
};
std::optional<LastAttempt> last_attempt(Oid view);

} // namespace mvrewrite
