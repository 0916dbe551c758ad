// The executor's half of OneOf: the second gate, and the swap of the carrier for the chosen branch.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

// Each calls `next`, the rest of the hook chain, once.
void start_execution(QueryDesc *query, int flags, FunctionRef<void()> next);
void end_execution(QueryDesc *query, FunctionRef<void()> next);

// An execution that runs on the base although it aggregates a table that has views. Plain EXPLAIN,
// a suspended or disabled rewrite and a lookup that is too quick to search for do not count.
struct Miss {
    const QueryDesc *execution; // with the query id, text, location, parameters and snapshot
    const Query *statement;     // as the planner received it
};

struct MissObserver {
    void (*started)(const Miss &);                    // after the privilege checks; it may raise
    void (*ended)(const Miss &, double milliseconds); // there may be no active snapshot
};

void observe_misses(const MissObserver &observer);

} // namespace mvrewrite
