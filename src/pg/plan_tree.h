// Finished plans and running ones.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

extern "C" {
#include "nodes/execnodes.h"
#include "nodes/plannodes.h"
}

namespace mvrewrite {

// The node's input, if it has exactly one; otherwise null.
const Plan *only_input(const Plan *plan);
// The scan that all the plan's rows come from, or null.
const Scan *only_scan(const Plan *plan);

// Calls `visit` for each time that a started plan has opened an index to scan it.
void for_each_scanned_index(PlanState *top, FunctionRef<void(Relation)> visit);

} // namespace mvrewrite
