// mvrewrite.refresh(): brings a view up to date in the cheapest way.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Says what it did. The current user must own the view. Needs an active snapshot.
const char *refresh_view(Oid view);

} // namespace mvrewrite
