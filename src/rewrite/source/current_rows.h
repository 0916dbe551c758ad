// A stale view brought up to date as it is read: from its pending changes, or with the rows of
// changed partitions recomputed.
#pragma once

#include "block/reason.h"
#include "pg/node.h"

namespace mvrewrite {

// In a statement in normal form, replaces every scan of the view that a rewrite put there by a
// subquery with the same columns and exactly the rows that a refresh would store. Whoever names the
// view still gets its stored rows. `repair` is the Verdict's.
void read_current_rows(Query *statement, Oid view, const Node *repair);

// A repair computes the view's expressions for new rows, also for those that the statement would
// have discarded first. Says why, if that could raise an error which the tables would not.
Reason why_repair_could_fail(Query *statement, Oid view);
Reason repair_could_fail(Oid view);

} // namespace mvrewrite
