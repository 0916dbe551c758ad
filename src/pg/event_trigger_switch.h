// Event triggers do not fire in single-user mode, and from 17 on a setting turns them all off.
#pragma once

#include "pg/server.h"

extern "C" {
#include "commands/event_trigger.h"
}

namespace mvrewrite {

inline bool event_triggers_fire() {
#if PG_VERSION_NUM >= 170000
    return IsUnderPostmaster && ::event_triggers;
#else
    return IsUnderPostmaster;
#endif
}

} // namespace mvrewrite
