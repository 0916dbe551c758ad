#include "oneof/surroundings.h"

#include "pg/cleanup.h"
#include "pg/transaction_id.h"

extern "C" {
#include "access/xact.h"
}

namespace mvrewrite {
namespace {

// Deferred triggers fire at commit, outside any statement.
bool in_trigger() {
    LOCAL_FCINFO(call, 0);
    InitFunctionCallInfoData(*call, nullptr, 0, InvalidOid, nullptr, nullptr);
    return DatumGetInt32(pg_trigger_depth(call)) > 0;
}

} // namespace

[[gnu::hot]] void Outermost::start(const QueryDesc *query) {
    if (is_running())
        return;
    query_ = query;
    transaction_ = local_transaction_id();
    subtransaction_ = GetCurrentSubTransactionId();
}

bool Outermost::is_running() const {
    return query_ != nullptr && transaction_ == local_transaction_id() &&
           SubTransactionIsActive(subtransaction_);
}

void run_within(Surroundings inner, FunctionRef<void()> work) {
    Surroundings outer = current_surroundings;
    inner.writing |= outer.writing;
    if (inner.writing == outer.writing && !inner.explaining && !outer.explaining)
        return work();
    current_surroundings = inner;
    with_cleanup(work, [&] { current_surroundings = outer; });
}

bool is_being_explained() {
    return current_surroundings.explaining && !current_surroundings.explained.is_running();
}

bool must_be_exact() {
    return current_surroundings.writing || writing_executor.is_running() || in_trigger();
}

} // namespace mvrewrite
