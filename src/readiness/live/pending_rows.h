// The scan of a table's logged rows that a view has not absorbed, under the statement's snapshot.
// A row that was inserted and deleted again is left out, so every inserted row is in the table and
// every deleted one was at the last refresh.
#pragma once

#include "readiness/live/repair_plan.h"
#include "readiness/record.h"

namespace mvrewrite {

struct PendingScan {
    Oid view;
    PendingTable changes;
    bool inherits;       // also the rows of its descendants
    const List *columns; // Vars of the table
    // Every row comes twice: as it is, and with the opposite sign and `padding` true.
    bool with_padding;
};

// An entry with the scan's columns, then the booleans `deleted` and `padding`.
RangeTblEntry *pending_rows_rte(const PendingScan &scan);

// The SQL function in that entry, and its planner support.
void scan_pending_rows(FunctionCallInfo call);
Node *estimate_pending_rows(Node *request);

// Did the refresh read the leaf as part of this table?
inline bool is_leaf_of(const RefreshRecord &refresh, Oid leaf, Oid table) {
    return any_of(refresh.entries_for(leaf),
                  [&](const Leaf &known) { return known.table == table; });
}

} // namespace mvrewrite
