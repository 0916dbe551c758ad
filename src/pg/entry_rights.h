// The privileges that a relation's entry in normal form asks for. What a user wrote asks for some;
// what relation_rte() makes, for none.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

inline AclMode &required_rights(RangeTblEntry *rte) {
#if PG_VERSION_NUM >= 160000
    return first<RTEPermissionInfo>(rte->functions)->requiredPerms;
#else
    return rte->requiredPerms;
#endif
}

// Is it the scan of a view that a rewrite has put there?
inline bool is_added_view(RangeTblEntry *rte) {
    return rte->rtekind == RTE_RELATION && rte->relkind == RELKIND_MATVIEW &&
           required_rights(rte) == 0;
}

} // namespace mvrewrite
