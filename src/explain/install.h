// Hooks the diagnostics into the executor and into EXPLAIN.
#pragma once

#include "explain/misses.h"
#include "explain/trace.h"

namespace mvrewrite {

inline void install_explain() {
    observe_misses({miss_started, miss_ended});
    define_explain_option("rewrite_trace", print_trace);
}

} // namespace mvrewrite
