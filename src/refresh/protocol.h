// The steps around anything that fills a view, be it CREATE, REFRESH or a fold, which make its
// record true. docs/freshness.md gives the argument.
#pragma once

#include "catalog/view_inputs.h"
#include "readiness/record.h"
#include "refresh/tracking.h"

namespace mvrewrite {

class Refresh {
public:
    // Locks the tables against DDL, closes their gates and pushes the snapshot to fill under.
    explicit Refresh(const ViewInputs &inputs);

    RefreshRecord &record() { return record_; }

    // After a full fill: measures the view, adds triggers where they lack, and stores the record.
    void finish(Oid view, Patience patience);
    // The same for a fold, which has kept the record's figures itself.
    void finish_fold(Oid view, Patience patience);
    // Instead of those, if nothing was filled.
    void abandon();

private:
    void settle(Patience patience, bool may_relist);
    void compare_leaves(const ViewInputs &after);

    ViewInputs before_;
    Vector<Leaf> leaves_before_;
    Snapshot snapshot_;
    RefreshRecord record_;
};

// The inputs of a view that the caller has locked, with its plain views locked too.
ViewInputs lock_inputs(Oid view);

// Enrols a view whose rows we know nothing of, or says that of an enrolled one.
void enrol_unfilled(Oid view, Patience patience);

// Makes the record and the triggers of an exact view follow its options.
void apply_options(const RefreshRecord &last);

// Forgets the view, which may be gone already, and takes our triggers off what no other view reads.
void withdraw(Oid view);

// Makes the views that read this materialized view stale.
void note_view_written(Oid view);

} // namespace mvrewrite
