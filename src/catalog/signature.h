// A few bytes that say what a view holds, stored with its enrolment, so that a query can pass over
// most views without loading their definitions.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

bytea *view_signature(Oid view);

} // namespace mvrewrite
