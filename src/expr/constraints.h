// What a table's constraints promise of every row that a scan of it returns: only those that are
// validated, enforced, not deferrable and not partial, and that bind its children too.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// No two rows are equal, under each column's own collation and its type's default equality, in all
// of these columns. Rows with a NULL in one of them may repeat.
struct UniqueKey {
    List *columns; // attribute numbers
};

// A row with no NULL in `columns` has exactly one partner in a plain scan of `referenced`.
struct ForeignKey {
    Oid referenced;
    List *columns;
    List *referenced_columns;
};

struct Constraints {
    Bitmapset *not_null; // attribute numbers
    Vector<UniqueKey> keys;
    Vector<ForeignKey> foreign_keys;
    List *relations; // OIDs: a change to any of these tables may end one of the promises
};

// For a relation entry, honouring its `inh`; empty for any other entry. Read from the catalogs
// without locking the table, cached, and valid until the end of the transaction.
const Constraints &constraints_of(const RangeTblEntry *rte);

// Did all of the table's constraints exist for this snapshot? An older one may see rows that break
// them. Cheap enough for every executor start.
bool constraints_hold_for(Oid table, Snapshot snapshot);
// Were they all made by transactions before this one?
bool constraints_predate(Oid table, TransactionId horizon);

} // namespace mvrewrite
