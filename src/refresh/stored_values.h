// What a refresh records of the values in the view: the range of each time column, and whether all
// numbers are finite.
#pragma once

#include "readiness/record.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace mvrewrite {

// After a full refresh. Scans the view if it has such columns, or is tiny and lacks statistics.
void measure_stored_values(RefreshRecord &record);

// A fold starts from the last record's figures, and widens them by each row that it adds.
void inherit_stored_values(RefreshRecord &record, const RefreshRecord &last);
void include_row(RefreshRecord &record, TupleTableSlot *row);

} // namespace mvrewrite
