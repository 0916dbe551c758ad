// Keeps the rows logged for a live view within mvrewrite.max_pending_rows. Past that, a mark makes
// the view stale, and nothing more is logged.
//
// Logging resumes as soon as a refresh has locked the view, not when it commits: under steady
// writes it would otherwise always end with a mark that it has not absorbed.
#pragma once

#include "readiness/live/capture_triggers.h"

namespace mvrewrite {

// Are its rows of no use to any live view over it, until the next refresh?
bool is_logging_paused(Capture &capture);

// For a refresh, between locking the view and taking its snapshot. If logging was paused, waits
// briefly for the writers in flight, whose marks would leave a live view stale again at once.
void await_unlogged_writes(Oid view);

// After a batch has been logged.
void enforce_cap(Capture &capture, int rows, Size bytes);

} // namespace mvrewrite
