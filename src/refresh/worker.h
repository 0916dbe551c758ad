// The background workers that refresh the views enrolled with refresh_every.
#pragma once

namespace mvrewrite {

// For _PG_init; does nothing unless the library is being preloaded.
void install_worker();

// A schedule of this database has changed; the worker looks again once the transaction commits.
void wake_worker_at_commit();

} // namespace mvrewrite
