// When logical replication routes a row to a partition, some releases open that partition once more
// for its AFTER triggers and never close it (18.6 does; 17.12 closes it). Each row then logs a
// warning, and those hang a parallel apply worker. Our trigger must not bring that on.
#pragma once

#include "pg/server.h"

extern "C" {
#include "commands/trigger.h"
}

namespace mvrewrite {

// From an AFTER ROW trigger that apply itself has fired, once for each row.
void close_what_apply_leaks(const TriggerData &trigger);

} // namespace mvrewrite
