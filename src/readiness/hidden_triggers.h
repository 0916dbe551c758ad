// The executor hooks track a statement for less than its triggers would, so these keep our triggers
// out of its sight. They stay for what passes no hook: COPY, TRUNCATE, logical replication, and a
// backend that has yet to load the library.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "executor/executor.h"
#include "utils/rel.h"
}

namespace mvrewrite {

// Calls `start` for a statement whose plan is a ModifyTable. If its target has no triggers but
// ours, and needs none of them, they are taken from the relcache entry meanwhile.
void start_write(ExecutorStart_hook_type start, QueryDesc *query, int flags);

// A function that runs during such a start may run statements of its own. Each calls this first.
inline Relation target_without_triggers = nullptr;
void give_triggers_back();
inline void restore_triggers() {
    if (target_without_triggers != nullptr) [[unlikely]]
        give_triggers_back();
}

// Keeps those that call the function from firing for one statement, whose private copy this is.
void hide_triggers(TriggerDesc &triggers, Oid function);

// A client's backend sees each of its statements, so the row trigger would only cost it a test for
// every row. This takes it out of the relcache entry, until that is next rebuilt.
void hide_replication_trigger(TriggerDesc &cached);

} // namespace mvrewrite
