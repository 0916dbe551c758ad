// Which rows of a view stem from the changed partitions of a table.
#pragma once

#include "readiness/live/repair_plan.h"

namespace mvrewrite {

// Two conditions that agree: a table row passes `raw` just when the view row that it goes into
// passes `stored`. Both may take in more than the partition, such as whole time buckets.
struct Region {
    Node *stored; // on the view's columns, as varno 1
    Node *raw;    // on the definition's tables
    // The hash partition that holds just these rows, if there is one. `raw` would prune nothing.
    Oid leaf = InvalidOid;
};

// Regions that together cover every row that the repair's partitions hold or held. Empty if one of
// them would be the whole view. The caller has locked the partitioned tables, and the settings are
// those of the view's refresh. Valid until the end of the transaction.
std::span<const Region> changed_regions(Oid view, const Repair &repair);

} // namespace mvrewrite
