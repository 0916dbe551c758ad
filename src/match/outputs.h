// The select list and HAVING of a match.
#pragma once

#include "match/totals.h"

namespace mvrewrite {

// Fills match.outputs, having and extra_keys. `totals` is null if the view does not group. False,
// with what the view lacks added to `mismatch`, if it cannot.
bool compute_outputs(const Alignment &alignment, const ViewColumns &columns, const Scope &scope,
                     Totals *totals, Totals::Grain grain, Match &match, Mismatch &mismatch);

} // namespace mvrewrite
