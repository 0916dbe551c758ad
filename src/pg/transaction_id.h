// Transaction ids with their epoch, which can be stored for good.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/transam.h"
}

namespace mvrewrite {

// The full form of an id that is less than 2^31 away from `near`.
inline FullTransactionId widen(TransactionId xid, FullTransactionId near) {
    auto distance = static_cast<int32>(xid - XidFromFullTransactionId(near));
    return FullTransactionIdFromU64(near.value + distance);
}

} // namespace mvrewrite
