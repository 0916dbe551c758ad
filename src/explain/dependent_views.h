// The materialized views on a statement's tables, enrolled or not.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Those that read one of its tables directly or through plain views, by the server's catalogs.
FlatSet<Oid> dependent_views(const Query *statement);

} // namespace mvrewrite
