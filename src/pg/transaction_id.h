// Transaction ids: with their epoch, which can be stored for good, and local to the backend.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/transam.h"
#include "storage/proc.h"
}

namespace mvrewrite {

// The full form of an id that is less than 2^31 away from `near`.
inline FullTransactionId widen(TransactionId xid, FullTransactionId near) {
    auto distance = static_cast<int32>(xid - XidFromFullTransactionId(near));
    return FullTransactionIdFromU64(near.value + distance);
}

// Tells this transaction from the backend's others.
inline LocalTransactionId local_transaction_id() {
#if PG_VERSION_NUM >= 170000
    return MyProc->vxid.lxid;
#else
    return MyProc->lxid;
#endif
}

} // namespace mvrewrite
