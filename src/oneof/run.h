// The executions of carriers that are under way.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
#include "lib/ilist.h"
#include "portability/instr_time.h"
}

namespace mvrewrite {

struct Run {
    dlist_node link;
    // Deleting it ends the run. After an error it goes with its parent, as the executor's does.
    MemoryContext memory;
    MemoryContextCallback on_reset;
    QueryDesc *query;
    PlannedStmt *carrier;
    const List *views;   // locked
    const List *indexes; // locked
    bool is_miss;
    instr_time started_at;
};

inline dlist_head runs = DLIST_STATIC_INIT(runs); // the latest first

inline bool any_run_under_way() {
    return !dlist_is_empty(&runs);
}

Run *begin_run(QueryDesc *query);
Run *run_of(const QueryDesc *query); // null if it has no carrier

// A context that outlasts every run under way.
MemoryContext outlasting_all_runs();

} // namespace mvrewrite
