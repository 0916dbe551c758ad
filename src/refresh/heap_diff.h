// Finds writes that no trigger reported, from the rows themselves.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Has another transaction that the registered snapshot does not see committed a change to the heap
// table? Reads only the pages that are not all-visible.
bool changed_since(Oid table, Snapshot snapshot);

} // namespace mvrewrite
