// The state of our event triggers. They report what leaves no trace in the catalogs, such as a
// table that was a partition for a while, so no view is exact unless they have fired since its
// refresh.
#pragma once

#include "block/reason.h"
#include "pg/watch.h"

namespace mvrewrite {

struct EventTriggers {
    Reason fault;       // one is disabled or missing
    uint64 version = 0; // changes whenever one is altered
};

EventTriggers event_triggers(Watch &watch);

} // namespace mvrewrite
