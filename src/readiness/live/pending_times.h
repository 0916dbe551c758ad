// The range of a view's times once its pending changes are applied.
#pragma once

#include "readiness/verdict.h"

namespace mvrewrite {

// For a verdict with a repair. It reads all pending rows, and knows the range
// only if they are all of the one table whose column is bucketed.
TimeRange repaired_time_range(const Verdict &verdict, AttrNumber column, Snapshot snapshot);

} // namespace mvrewrite
