// The shared memory behind the counters and the log of misses.
#pragma once

namespace mvrewrite {

// Reserves it if the library is being preloaded; otherwise does nothing.
void install_shared_memory();

// Raises an error, with a hint, unless the library was preloaded.
void require_shared_memory(const char *feature);

} // namespace mvrewrite
