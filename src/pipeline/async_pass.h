// One pass of an async phase: its rules start their I/O, wait together, and apply in order.
#pragma once

#include "pg/memory.h"
#include "pipeline/phase_list.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

// Calls `changed` after each rule that changed the draft. Waiting past the deadline is an error.
void run_async_pass(const Phase &phase, std::span<const PhaseRule *const> rules, Draft &draft,
                    TimestampTz deadline, FunctionRef<void(const PhaseRule &)> changed);

} // namespace mvrewrite
