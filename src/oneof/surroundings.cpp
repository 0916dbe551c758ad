#include "oneof/surroundings.h"

#include "pg/cleanup.h"

namespace mvrewrite {
namespace {

int writing_executors = 0;
int explained_executors = 0;

// Deferred triggers fire at commit, outside any statement.
bool in_trigger() {
    LOCAL_FCINFO(call, 0);
    InitFunctionCallInfoData(*call, nullptr, 0, InvalidOid, nullptr, nullptr);
    return DatumGetInt32(pg_trigger_depth(call)) > 0;
}

[[gnu::hot]] void count_down(void *count) {
    --*static_cast<int *>(count);
}

[[gnu::hot]] void count_while_alive(int &count, MemoryContext memory) {
    auto *callback = static_cast<MemoryContextCallback *>(
        MemoryContextAlloc(memory, sizeof(MemoryContextCallback)));
    *callback = {count_down, &count, nullptr};
    MemoryContextRegisterResetCallback(memory, callback);
    count++;
}

} // namespace

void run_within(Surroundings inner, FunctionRef<void()> work) {
    Surroundings outer = current_surroundings;
    inner.writing |= outer.writing;
    if (inner.writing == outer.writing && !inner.explaining && !outer.explaining)
        return work();
    inner.executors = explained_executors;
    current_surroundings = inner;
    with_cleanup(work, [&] { current_surroundings = outer; });
}

[[gnu::hot]] void count_executor(const QueryDesc *query) {
    if (stores_rows(query))
        count_while_alive(writing_executors, query->estate->es_query_cxt);
    if (is_being_explained())
        count_while_alive(explained_executors, query->estate->es_query_cxt);
}

bool is_being_explained() {
    return current_surroundings.explaining && explained_executors == current_surroundings.executors;
}

bool must_be_exact() {
    return current_surroundings.writing || writing_executors > 0 || in_trigger();
}

} // namespace mvrewrite
