#include "oneof/run.h"

namespace mvrewrite {

Run *begin_run(QueryDesc *query) {
    // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result)
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "OneOf", ALLOCSET_DEFAULT_SIZES);
    auto *run = static_cast<Run *>(MemoryContextAllocZero(memory, sizeof(Run)));
    run->memory = memory;
    run->query = query;
    run->carrier = query->plannedstmt;
    run->on_reset.func = [](void *link) { dlist_delete(static_cast<dlist_node *>(link)); };
    run->on_reset.arg = &run->link;
    dlist_push_head(&runs, &run->link);
    MemoryContextRegisterResetCallback(memory, &run->on_reset);
    return run;
}

Run *run_of(const QueryDesc *query) {
    for (dlist_node *link = runs.head.next; link != &runs.head; link = link->next)
        if (auto *run = reinterpret_cast<Run *>(link); run->query == query)
            return run;
    return nullptr;
}

MemoryContext outlasting_all_runs() {
    bool just_one = any_run_under_way() && runs.head.next == runs.head.prev;
    return just_one ? reinterpret_cast<Run *>(runs.head.next)->memory : TopTransactionContext;
}

} // namespace mvrewrite
