// A new relfilenode makes a view stale, since it may come with other rows. VACUUM FULL, CLUSTER and
// the like are known to keep the rows, so the records follow them to the new file.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Runs any utility statement.
void follow_rewrites(const Node *statement, FunctionRef<void()> run);

// From the object access hook, while the catalogs still show the relation as it was.
void before_relation_changes(Oid relation);

} // namespace mvrewrite
