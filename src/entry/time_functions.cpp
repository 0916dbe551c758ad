// The functions that a rewritten statement calls to cut a time range at bucket boundaries.
#include "expr/time/boundary.h"
#include "pg/sql_function.h"

using namespace mvrewrite;

MVREWRITE_SQL_FUNCTION(mvrewrite_boundary) {
    return chrono::compute_boundary(fcinfo);
}

MVREWRITE_SQL_FUNCTION(mvrewrite_estimated_as) {
    return PG_GETARG_DATUM(0);
}

MVREWRITE_SQL_FUNCTION(mvrewrite_estimated_as_support) {
    return PointerGetDatum(chrono::support_estimate(as_node(PG_GETARG_POINTER(0))));
}
