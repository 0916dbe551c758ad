// The range of the times behind a view's text and number buckets; see time_behind().
#pragma once

#include "readiness/record.h"

namespace mvrewrite {

// After a full refresh, under its snapshot. The range is that of the table's whole column,
// infinities included: leaving out the view's conditions runs none of its owner's code.
void record_times_behind(RefreshRecord &record, Snapshot snapshot);

} // namespace mvrewrite
