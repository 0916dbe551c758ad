// Logging the rows that statements write to the tables of live views. A batch of rows takes the
// place of a mark in the change log, so to a view that is not live it is a mark like any other.
#pragma once

#include "block/reason.h"

namespace mvrewrite {

// Why the view cannot be live; no reason if it can.
Reason why_not_live(Oid view);
// Tells the user which further columns or indexes would make a live view faster.
void advise_on_live_view(Oid view);

// Creates or drops the capturing triggers on the table and its descendants, as its enrolments now
// require. It locks a table only to change its triggers.
void update_capture(Oid table);

// Will an INSERT, UPDATE or DELETE on this table be logged, or marked, when it ends? Then
// it needs no mark beforehand.
bool is_captured(Oid table);

// For a refresh, between locking the view and taking its snapshot. If logging was paused, waits
// briefly for the writers in flight, whose marks would leave a live view stale again at once.
void await_unlogged_writes(Oid view);

} // namespace mvrewrite
