#include "pg/apply_leak.h"

#include "pg/memory.h"

extern "C" {
#include "access/xact.h"
#include "utils/portal.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

// The row's executor is being freed, and routing has closed the partition.
void close_if_open(void *partition) {
    if (!IsTransactionState())
        return;
    Relation relation = RelationIdGetRelation(*static_cast<Oid *>(partition));
    if (relation->rd_refcnt > 1)
        RelationClose(relation);
    RelationClose(relation);
}

} // namespace

void close_what_apply_leaks(const TriggerData &trigger) {
    // One reference is routing's. The other is the triggers', unless a cursor holds it.
    if (trigger.tg_relation->rd_refcnt != 2 || !ThereAreNoReadyPortals())
        return;
    MemoryContext executor = trigger.tg_trigslot->tts_mcxt;
    in_context(executor, [&] {
        Oid *partition = make<Oid>(RelationGetRelid(trigger.tg_relation));
        MemoryContextRegisterResetCallback(
            executor, make<MemoryContextCallback>(close_if_open, partition, nullptr));
    });
}

} // namespace mvrewrite
