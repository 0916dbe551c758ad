// The second half of a match: the query's filters, groups and outputs from an aligned view.
#pragma once

#include "match/alignment.h"

namespace mvrewrite {

// Null, with the reason and the tables whose columns are missing, if the view does not suffice.
Match *substitute(const Alignment &alignment, Mismatch &mismatch, Bitmapset *&blamed);

} // namespace mvrewrite
