// The query that a user passes as text to one of our SQL functions.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// The one statement in `text` as the planner hook would receive it; of DECLARE or CREATE TABLE AS,
// the query inside. $n parameters take the types that PREPARE would give them. Nothing is run, but
// whoever could not run it gets the server's own error.
Query *parse_query(const char *text);

} // namespace mvrewrite
