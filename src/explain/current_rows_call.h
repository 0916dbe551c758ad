// mvrewrite.current_rows, by which printed SQL reads a live view with its pending changes. The scan
// of the log that a rewritten plan has is closed to SQL, since it shows rows that were deleted.
#pragma once

#include "pg/node.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace mvrewrite {

// Puts a call of it in the place of each scan of the view that a rewrite added.
void call_current_rows(Query *statement, Oid view);

// What a refresh under the active snapshot would store. Raises an error unless the view is Ready,
// and the user may read it and its tables.
Tuplestorestate *current_rows_of(Oid view);

} // namespace mvrewrite
