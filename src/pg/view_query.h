// The query that a view stores.
#pragma once

#include "pg/normal_form.h"

namespace mvrewrite {

// The definition of a materialized view in normal form, with plain views expanded; null if the
// view, or one under it, is gone, or it has no normal form. It takes no lock on any of them, so it
// never waits for a refresh, and applies no row security. `plain_views`, if given, receives the
// OIDs of those expanded.
Query *view_query(Oid view, List **plain_views = nullptr);

} // namespace mvrewrite
