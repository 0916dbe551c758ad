// What becomes of a miss: an entry in mvrewrite.misses, and whatever mvrewrite.on_miss asks for.
#pragma once

#include "oneof/execution.h"

namespace mvrewrite {

void miss_started(const Miss &miss);
void miss_ended(const Miss &miss, double milliseconds);

} // namespace mvrewrite
