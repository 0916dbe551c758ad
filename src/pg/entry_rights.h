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

} // namespace mvrewrite
