// A view's bucket as its refresh computed it, for a session in another time zone.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A copy in which each function that reading.h knows names `zone` instead of following TimeZone.
Node *pinned_to_zone(Node *expression, const char *zone);

} // namespace mvrewrite
