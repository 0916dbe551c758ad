// The steps of REFRESH MATERIALIZED VIEW that differ between versions.
#pragma once

#include "pg/server.h"

extern "C" {
#include "catalog/namespace.h"
#include "commands/tablecmds.h"
#include "storage/lockdefs.h"
#include "utils/guc.h"
}

namespace mvrewrite {

// Finds and locks the relation as the command is about to, with the same errors.
inline Oid lock_for_refresh(const RefreshMatViewStmt *statement) {
#if PG_VERSION_NUM >= 170000
    auto *check = RangeVarCallbackMaintainsTable;
#else
    auto *check = RangeVarCallbackOwnsTable;
#endif
    LOCKMODE mode = statement->concurrent ? ExclusiveLock : AccessExclusiveLock;
    return RangeVarGetRelidExtended(statement->relation, mode, 0, check, nullptr);
}

// Until the current GUC nest level ends.
inline void restrict_search_path() {
#if PG_VERSION_NUM >= 170000
    RestrictSearchPath();
#endif
}

} // namespace mvrewrite
