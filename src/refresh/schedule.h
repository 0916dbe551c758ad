// One round of scheduled refreshes in the current database.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

// Refreshes the views that are due, each in a transaction of its own, and those under other views
// first. Returns when the next one is due, or DT_NOEND.
TimestampTz refresh_due_views();

} // namespace mvrewrite
