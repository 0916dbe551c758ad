// Sleeping on several descriptors at once, without losing the ability to be cancelled.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

struct AwaitedDescriptor {
    pgsocket descriptor;
    bool for_writing;
    bool ready = false;
};

// Returns when one is ready, the time has passed or the latch is set. Serves interrupts.
void wait_for_descriptors(std::span<AwaitedDescriptor> awaited, long milliseconds);

} // namespace mvrewrite
