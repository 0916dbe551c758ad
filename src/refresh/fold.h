// Writes a repair into the materialized view itself.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace mvrewrite {

// Makes the view hold what a refresh under the active snapshot would store, and says what it did.
// The caller holds ExclusiveLock and runs as the owner. `stored` sees each row that is added.
const char *fold_into_view(Oid view, const Node *repair,
                           FunctionRef<void(TupleTableSlot *)> stored);

} // namespace mvrewrite
