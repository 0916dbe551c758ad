// Keeps the change log short.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Deletes the tree's entries but for those that a live view still needs, and the oldest on each
// leaf that shows a view to be stale. Does nothing while another refresh is at work on the tree: an
// entry that we keep for its view may be one that its snapshot has absorbed.
// Returns how many are left.
int64 prune_log(Oid tree);

// For a writer that cannot leave its mark out. The more a pruning left, the later comes the next.
void prune_now_and_then(Oid tree);

} // namespace mvrewrite
