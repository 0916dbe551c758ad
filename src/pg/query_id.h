// The server's query ids.
#pragma once

#include "pg/server.h"

extern "C" {
#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif
}

namespace mvrewrite {

// Computes the id of one statement, whatever compute_query_id says.
int64 query_id_of(const Query *statement);

} // namespace mvrewrite
