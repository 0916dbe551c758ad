// The scan of net_rows.h under the statement's snapshot.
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

// Planner support for the SQL function in that entry.
Node *estimate_pending_rows(Node *request);

void install_pending_scan();

// Did the refresh read the leaf as part of this table?
inline bool is_leaf_of(const RefreshRecord &refresh, Oid leaf, Oid table) {
    return any_of(refresh.entries_for(leaf),
                  [&](const Leaf &known) { return known.table == table; });
}

} // namespace mvrewrite
