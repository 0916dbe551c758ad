// The triggers that see changed rows, and what they are to log of each relation. A batch of rows
// takes the place of a mark in the change log, so to a view that is not live it is just a mark.
//
// A table without parents or children is read from transition tables, which cost least. Those
// cannot tell leaves apart and would keep COPY into a partitioned table from inserting in bulk, so
// the leaves of a hierarchy have row triggers, and each member a statement trigger that flushes.
// Logical replication fires row triggers only, and most statements need none: see row_tap.h.
#pragma once

#include "pg/relation_cache.h"
#include "readiness/record.h"

extern "C" {
#include "utils/rel.h"
}

namespace mvrewrite {

// What follows from the catalogs and the enrolments. It is costly to find, and outlives a refresh.
struct Coverage {
    // The triggers see every write to it, or through it to a descendant.
    bool complete = false;
    // For row_tap.h, of any member of its family.
    bool has_users_transition_table = false;
    bool hides_updates = false;
    Oid function = InvalidOid; // that the triggers call
    Vector<Oid> live_views;    // those that read its rows
    Vector<AttrNumber> logged; // what they read
};

struct Capture : Coverage {
    MemoryContext context;
    Watch watch;

    Oid relation = InvalidOid;
    ColumnMask watched = 0; // a mark of any of these would make one of the views stale

    // For log_cap.h.
    std::optional<bool> paused;
    std::optional<int64> uncounted;
};

// Cached, and valid until the end of the transaction.
Capture &capture_of(Oid relation);

// A quick test: both sets of capturing triggers have such a one, and few other tables do.
inline bool may_be_captured(Relation leaf) {
    return leaf->trigdesc != nullptr && leaf->trigdesc->trig_insert_after_statement;
}

// Will an INSERT, UPDATE or DELETE on this table be logged, or marked, when it ends? Then it needs
// no mark beforehand.
bool is_captured(Oid table);

// Creates the capturing triggers that the table's family needs. `lock` is asked for each member
// that lacks some; once it fails, writes are marked instead. Returns the members with needless
// ones.
List *update_capture(Oid table, FunctionRef<bool(Oid)> lock);
bool has_needless_capture(Oid relation);
void drop_capturing_triggers(Oid relation);

// The same column in a relative of the table; InvalidAttrNumber if it has none.
AttrNumber column_in(Oid relative, Oid table, AttrNumber column);

} // namespace mvrewrite
