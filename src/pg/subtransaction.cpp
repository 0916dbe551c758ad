#include "pg/subtransaction.h"

extern "C" {
#include "access/xact.h"
#include "utils/resowner.h"
}

namespace mvrewrite {

ErrorData *run_and_roll_back(FunctionRef<void()> work) {
    MemoryContext context = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    ErrorData *volatile error = nullptr;

    BeginInternalSubTransaction(nullptr);
    MemoryContextSwitchTo(context);
    PG_TRY();
    { work(); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        error = CopyErrorData();
        FlushErrorState();
    }
    PG_END_TRY();
    RollbackAndReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(context);
    CurrentResourceOwner = owner;

    int category = error != nullptr ? ERRCODE_TO_CATEGORY(error->sqlerrcode) : 0;
    if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK)
        ReThrowError(error);
    return error;
}

} // namespace mvrewrite
