// The SQL functions behind live views; see sql/install/30_live.sql.
#pragma once

#include "catalog/storage.h"

extern "C" {
#include "catalog/pg_proc.h"
}

namespace mvrewrite {

inline Oid live_function(const char *name, std::initializer_list<Oid> arguments) {
    oidvector *types = buildoidvector(arguments.begin(), static_cast<int>(arguments.size()));
    Oid schema = get_rel_namespace(store_oid(Store::Changes));
    Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                                   PointerGetDatum(types), ObjectIdGetDatum(schema));
    if (!OidIsValid(function))
        elog(ERROR, "function mvrewrite.%s is missing", name);
    return function;
}

} // namespace mvrewrite
