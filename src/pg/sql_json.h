// The SQL/JSON constructors and query functions, which 15 lacks.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

inline bool is_sql_json([[maybe_unused]] const Node *node) {
#if PG_VERSION_NUM >= 170000
    return IsA(node, JsonConstructorExpr) || IsA(node, JsonExpr);
#elif PG_VERSION_NUM >= 160000
    return IsA(node, JsonConstructorExpr);
#else
    return false;
#endif
}

} // namespace mvrewrite
