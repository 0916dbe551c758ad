// The entries of the change log that a view has not absorbed.
//
// What transactions below a snapshot's xmin wrote is the same for every later snapshot. A backend
// remembers that part, so each query reads only the entries that came since the one before.
#pragma once

#include "readiness/live/batch.h"
#include "readiness/record.h"

namespace mvrewrite {

struct PendingSummary {
    struct Rows {
        int64 inserted = 0;
        int64 deleted = 0;
    };
    FlatMap<Oid, Rows> leaves; // all that changed
    bool marked = false;       // not every change is logged for this view
};

// Nothing if there is a mark that no recomputed partition can make up for.
std::optional<PendingSummary> summarise_pending(const RefreshRecord &refresh, Snapshot snapshot);

// Each batch has the columns of its leaf, and lives as long as the visit.
void for_each_pending_batch(const RefreshRecord &refresh, Snapshot snapshot,
                            FunctionRef<void(Oid leaf, Bytes batch)> visit);

} // namespace mvrewrite
