// Most statements need no capturing trigger. The executor shows each row that it has written to the
// RETURNING list, so a projection of ours takes that place and logs the row as it passes.
//
// The triggers keep what RETURNING would not show rightly: MERGE, a row that moves to another
// partition, and the old row of a concurrent update that a BEFORE ROW trigger has waited for. They
// also keep what shares a transition table with others: CTEs, cascades, and users' triggers.
#pragma once

#include "readiness/live/capture_triggers.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

// For a statement whose plan is a ModifyTable, about to start on this target.
bool can_tap(const PlannedStmt *statement, int flags, const Capture &target);

// Once it has started.
void tap_rows(const QueryDesc *query, const Capture &target);

// Logs what is left. False if the relation was not tapped.
bool finish_tap(const ResultRelInfo *result);

} // namespace mvrewrite
