// What turns a stale view's rows into the current ones. Reading and folding both start from it.
#pragma once

#include "readiness/live/outline.h"
#include "readiness/live/repair_plan.h"
#include "rewrite/source/select.h"

namespace mvrewrite {

struct PatchRequest {
    const RangeTblEntry *view; // the entry to scan it by
    const Outline &outline;
    Repair repair;
    List *columns; // numbers of those that are wanted
    // Rows that fail these conditions on the view's columns, as varno 1, are not wanted.
    List *filters = NIL;
    // The patch is to be stored, so it should replace no more rows than it must.
    bool minimal = false;

    // An entry by which a repair reads one of the definition's tables.
    RangeTblEntry *table_entry(const RangeTblEntry *original) const;
    // The wanted columns of the definition over the rows that pass a condition on its tables.
    // With `leaves`, only those are read of the repair's partitioned table.
    Select recomputed(Node *condition, const List *leaves = NIL) const;
    // Those of `filters` that cannot fail and read only these columns, over the definition's
    // tables. They keep an unwanted row from the view's other expressions, which might fail on it.
    List *filters_by(const List *columns) const;
    // A scan of the view, as varno 1.
    Select stored(Node *condition) const;
    Source stored_columns() const { return {view, 1}; }

    // Of the rows that the definition's joins yield, now and at the last refresh.
    Facts facts() const { return outline.facts(repair.constraints_hold); }
};

// Conditions are on the view's columns, as varno 1.
struct Patch {
    Node *kept = nullptr; // the stored rows that are still right; null if none is
    List *outdated = NIL; // each of the others passes exactly one of these
    List *added = NIL;    // queries of the wanted columns
    List *shared = NIL;   // what all of those read; see share()
};

Patch patch_groups(const PatchRequest &request);
Patch patch_rows(const PatchRequest &request);
Patch patch_partitions(const PatchRequest &request);
// For when the catalogs have changed since the verdict.
Patch patch_everything(const PatchRequest &request);

// Whichever of those applies.
Patch make_patch(const PatchRequest &request);

} // namespace mvrewrite
