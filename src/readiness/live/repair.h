// Whether a stale view can be brought up to date without computing all of it again.
#pragma once

#include "readiness/verdict.h"

namespace mvrewrite {

// How a partitioned table differs from what the view's last refresh saw, beyond what is marked.
struct PartitionChanges {
    Oid table;
    List *added;  // OIDs of leaves that are new, attached, rewritten or no longer tracked
    bool dropped; // some leaf is gone
};

// For a view whose refresh is valid and that is stale only by unabsorbed entries of the change log
// and by `partitions`; no write to its tables is open. If it can be repaired, sets the verdict's
// `repair` and `pending_rows` and returns true. If not, it may improve the verdict's `reason`.
bool find_repair(Oid view, const RefreshRecord &refresh, Snapshot snapshot,
                 std::span<const PartitionChanges> partitions, Verdict &verdict);

} // namespace mvrewrite
