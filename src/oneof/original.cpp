#include "oneof/original.h"

#include "oneof/invalidations.h"
#include "pg/walk.h"

namespace mvrewrite {

Original Original::of(Query *query, int cursor_options) {
    Original original;
    original.query = query;
    original.cursor_options = cursor_options;
    any_node(query, [&](Node *node) {
        if (const auto *level = as<Query>(node)) {
            original.permissions.add_level(level);
            original.locks_rows |= level->rowMarks != NIL;
        } else if (const auto *rte = as<RangeTblEntry>(node)) {
            original.has_row_security |= rte->securityQuals != NIL;
        } else if (const auto *param = as<Param>(node)) {
            original.has_parameters |= param->paramkind == PARAM_EXTERN;
        } else if (!is<Var>(node)) {
            add_functions_of(node, original.functions);
        }
        return false;
    });
    return original;
}

Original Original::copy() const {
    Original result = *this;
    result.query = deep_copy(query);
    result.permissions = permissions.copy();
    result.functions = list_copy(functions);
    return result;
}

bool Original::permitted() {
    uint64 now = privilege_clock();
    if (permitted_role_ == GetUserId() && permitted_at_ == now)
        return true;
    if (!permissions.granted() || !all_of(each_oid(functions), may_execute))
        return false;
    permitted_role_ = GetUserId();
    permitted_at_ = now;
    return true;
}

} // namespace mvrewrite
