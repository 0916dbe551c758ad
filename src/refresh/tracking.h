// Puts the tracking triggers on the relations that enrolled views need them on, and takes them off.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// How long to wait for the writers of a table that needs triggers. New writers queue behind us.
enum class Patience {
    None,
    Brief,    // too briefly for the deadlock detector to abort anybody
    Unlimited // the user asked for it in so many words
};

// Adds or repairs the triggers of the table's family. Returns a member that it could not lock, or
// InvalidOid.
Oid track_family(Oid table, Patience patience);

// The same for the triggers that live views need. Needless ones go at commit.
void capture_family(Oid table, Patience patience);

// For a view that has just been listed under the table: until the commit, nobody takes the triggers
// away for lack of a view.
void claim_triggers(Oid table, Patience patience);

// Waits out the family's writers, and keeps others out until the commit.
bool lock_out_writers(Oid table, Patience patience);

// Does some enrolled view read rows that can be written through this relation?
bool is_wanted(Oid relation);

// As the transaction commits, drops the triggers that no view needs any more from the families of
// the relations. They stay if a transaction that adds a view or runs DDL there does not end soon.
void release_relations(const List *relations);

// The OIDs of the members of the tables' families.
List *families_of(const List *tables);

} // namespace mvrewrite
