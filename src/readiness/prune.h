// Keeps the change log short.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Deletes the tree's entries but for those that a live view still needs, and the oldest on each
// leaf that shows a view to be stale. Does nothing while another refresh is at work on the tree: an
// entry that we keep for its view may be one that its snapshot has absorbed.
void prune_log(Oid tree);

} // namespace mvrewrite
