// A plain INSERT stores just the rows that its plan produces, so they are logged as they pass. That
// spares it the copy into a transition table, and the trigger.
//
// Not so with ON CONFLICT, a BEFORE ROW trigger, a generated column or routing to partitions: the
// stored row could differ from the plan's, be elsewhere, or not be at all.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

// For a started statement whose only target has capturing triggers. Does nothing unless it is
// plain.
void tap_insert(const QueryDesc *query, ResultRelInfo *target);

// Logs what is left, if the target was tapped.
void finish_tap(ResultRelInfo *target);

} // namespace mvrewrite
