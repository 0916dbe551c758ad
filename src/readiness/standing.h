// How a view's record compares with today's catalogs. This is the part of a verdict that needs no
// snapshot, so it is kept until something that it read is invalidated.
#pragma once

#include "pg/relation_cache.h"
#include "readiness/live/repair.h"
#include "readiness/record.h"

namespace mvrewrite {

// The verdict for every snapshot that sees the same transactions as the last one asked about.
struct LastVerdict {
    TransactionId xmax = InvalidTransactionId;
    int running = 0;
    Verdict verdict;
};

struct Standing {
    MemoryContext context;
    Watch watch;
    uint64 serial = 0; // of the record

    Reason obstacle; // NotReady, whatever max_staleness says
    Reason changed;  // rows came, went or changed without an entry in the log
    Reason doubt;    // nothing shows it stale, and nothing proves it exact
    // All of `changed`, if it lies in single partitions.
    std::optional<Vector<PartitionChanges>> partitions;
    const char *refresh_command = nullptr;
    FlatMap<Oid, Reason> written; // by named table, ready-made
    LastVerdict last;
};

Standing &standing_of(const RefreshRecord &refresh);

// The cached one, if it still holds; a new record would have invalidated it.
Standing *cached_standing(Oid view);

const char *refresh_command(Oid view);

} // namespace mvrewrite
