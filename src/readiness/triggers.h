// Internal triggers: hidden from psql and pg_dump, and dropped with the extension.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "nodes/parsenodes.h"
#include "storage/lockdefs.h"
#include "utils/rel.h"
}

namespace mvrewrite {

// Visits its rows in pg_trigger.
void for_each_trigger(Oid relation, FunctionRef<void(HeapTuple)> visit);

// Adds one to this relation alone. `statement` gives the name, level, timing, events, arguments
// and transition tables; `fires` is a TRIGGER_FIRES_*. It takes ShareRowExclusiveLock.
void create_internal_trigger(Oid relation, Oid function, CreateTrigStmt *statement, char fires);

bool has_own_trigger(Oid relation, Oid function);

// It keeps out DDL on triggers, and neither writers, VACUUM nor CREATE INDEX CONCURRENTLY.
constexpr LOCKMODE lock_to_drop_triggers = RowExclusiveLock;
// Those that call the function. The caller keeps others from dropping the same.
void drop_internal_triggers(Oid relation, Oid function);

// The tracking triggers: one before each statement, and one after each row for logical replication,
// which fires no statement triggers. Both carry the member's tree.
void create_tracking_triggers(Oid relation, char kind, Oid tree);
void drop_tracking_triggers(Oid relation);
bool has_tracking_triggers(Oid relation);

// Changes with any DDL on them; 0 unless they are all there, enabled, and carry this tree.
uint64 tracking_triggers_hash(Oid relation, char kind, Oid tree);

Oid tracking_function();
inline Oid last_tracking_function = InvalidOid; // what that returned

inline bool is_tracking(const Trigger &trigger) {
    if (trigger.tgfoid == last_tracking_function) [[likely]]
        return trigger.tgisinternal && trigger.tgnargs == 1;
    return trigger.tgisinternal && trigger.tgnargs == 1 && trigger.tgfoid == tracking_function();
}

inline std::span<Trigger> triggers_in(const TriggerDesc &triggers) {
    return {triggers.triggers, static_cast<Size>(triggers.numtriggers)};
}

// The tree in the relation's tracking triggers, or InvalidOid if it has none.
Oid tracked_tree(Relation relation);

} // namespace mvrewrite
