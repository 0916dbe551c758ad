// The conditions that decide which partition of a table holds a row. They are written on the
// table's columns, as varno 1, and read without locking any leaf.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Of a partition at any depth; true for the table itself.
Node *partition_condition(Oid table, Oid partition);

// What the rows of a former partition of `parent` met, if no partition but the default has taken
// its place. `parent` is the table or a partition of it.
Node *gap_condition(Oid table, Oid parent);

} // namespace mvrewrite
