#include "oneof/surroundings.h"

#include "config/settings.h"
#include "pg/cleanup.h"

namespace mvrewrite {
namespace {

Surroundings current;

// Deferred triggers fire at commit, outside any statement.
bool in_trigger() {
    LOCAL_FCINFO(call, 0);
    InitFunctionCallInfoData(*call, nullptr, 0, InvalidOid, nullptr, nullptr);
    return DatumGetInt32(pg_trigger_depth(call)) > 0;
}

} // namespace

[[gnu::hot]] const Surroundings &surroundings() {
    return current;
}

[[gnu::hot]] void run_within(Surroundings inner, FunctionRef<void()> work) {
    inner.writing |= current.writing;
    if (inner.writing == current.writing && inner.explaining == current.explaining)
        return work();
    Surroundings outer = std::exchange(current, inner);
    with_cleanup(work, [&] { current = outer; });
}

bool must_be_exact() {
    return current.writing || in_trigger();
}

} // namespace mvrewrite
