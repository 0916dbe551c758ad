// What Verdict::repair holds: all that the query of a repair depends on beyond the catalogs.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

struct PendingTable {
    Oid table;
    bool deletes; // an update is a delete and an insert
    int rows;     // rounded coarsely, so that a plan serves while writes go on
};

// Either `pending` or `partitioned` is set.
struct Repair {
    SmallVector<PendingTable, 2> pending;
    bool all_finite = false;       // no stored sum is NaN or infinite
    bool constraints_hold = false; // now, and at the last refresh

    Oid partitioned = InvalidOid;
    List *changed_leaves = NIL; // OIDs, ascending
    List *with_gaps = NIL;      // OIDs of the partitioned tables in whose gaps rows may have been

    const PendingTable *pending_on(Oid table) const;
};

Node *repair_to_node(const Repair &repair);
Repair repair_from_node(const Node *node);

} // namespace mvrewrite
