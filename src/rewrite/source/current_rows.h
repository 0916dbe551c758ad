// A stale view brought up to date as it is read: from its pending changes, or with the rows of
// changed partitions recomputed.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// In a statement in normal form, replaces every scan of the view that a rewrite put there by a
// subquery with the same columns and exactly the rows that a refresh would store. Whoever names the
// view still gets its stored rows. `repair` is the Verdict's.
void read_current_rows(Query *statement, Oid view, const Node *repair);

} // namespace mvrewrite
