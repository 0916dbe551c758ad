// The work of the capturing triggers.
#pragma once

#include "pg/server.h"

extern "C" {
#include "commands/trigger.h"
}

namespace mvrewrite {

void capture_rows(const TriggerData &trigger);

} // namespace mvrewrite
