#include "pg/permissions.h"

extern "C" {
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "parser/parse_relation.h"
#include "utils/acl.h"
}

namespace mvrewrite {
namespace {

// Plans are copied whole, so the entry goes without what only a scan needs.
RangeTblEntry *bare_entry(const RangeTblEntry *rte) {
    RangeTblEntry *bare = flat_copy(rte);
    bare->rtekind = RTE_RELATION;
    bare->subquery = nullptr;
    bare->tablesample = nullptr;
    bare->securityQuals = NIL;
    bare->alias = nullptr;
    bare->eref = makeAlias(rte->eref->aliasname, NIL);
    return bare;
}

} // namespace

void add_functions_of(Node *node, List *&functions) {
    auto add = [](Oid function, void *list) {
        *static_cast<List **>(list) = list_append_unique_oid(*static_cast<List **>(list), function);
        return false;
    };
    check_functions_in_node(node, add, static_cast<void *>(&functions));
}

bool Permissions::covers(Oid relation) const {
    return any_of(each<RangeTblEntry>(relations),
                  [&](const RangeTblEntry *rte) { return rte->relid == relation; });
}

#if PG_VERSION_NUM >= 160000

void Permissions::add_level(const Query *level) {
    for (auto *rte : each<RangeTblEntry>(level->rtable)) {
        if (rte->perminfoindex == 0)
            continue;
        details = lappend(details, deep_copy(getRTEPermissionInfo(level->rteperminfos, rte)));
        RangeTblEntry *bare = bare_entry(rte);
        bare->perminfoindex = list_length(details);
        relations = lappend(relations, bare);
    }
}

bool Permissions::granted() const {
    return ExecCheckPermissions(relations, details, false);
}

void Permissions::attach_to(PlannedStmt *plan) const {
    for (const auto *rte : each<RangeTblEntry>(relations)) {
        RangeTblEntry *renumbered = flat_copy(rte);
        renumbered->perminfoindex += list_length(plan->permInfos);
        plan->rtable = lappend(plan->rtable, renumbered);
    }
    plan->permInfos = list_concat(plan->permInfos, details);
}

void waive_read_permissions(PlannedStmt *plan) {
    List *kept = NIL;
    for (auto *rte : each<RangeTblEntry>(plan->rtable)) {
        if (rte->perminfoindex == 0)
            continue;
        RTEPermissionInfo *detail = getRTEPermissionInfo(plan->permInfos, rte);
        bool writes = (detail->requiredPerms & ~ACL_SELECT) != 0;
        if (writes)
            kept = lappend(kept, detail);
        rte->perminfoindex = writes ? list_length(kept) : 0;
    }
    plan->permInfos = kept;
}

bool may_execute(Oid function) {
    return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
}

#else

void Permissions::add_level(const Query *level) {
    for (const auto *rte : each<RangeTblEntry>(level->rtable))
        if (rte->rtekind == RTE_RELATION && rte->requiredPerms != 0)
            relations = lappend(relations, bare_entry(rte));
}

bool Permissions::granted() const {
    return ExecCheckRTPerms(relations, false);
}

void Permissions::attach_to(PlannedStmt *plan) const {
    plan->rtable = list_concat(plan->rtable, relations);
}

void waive_read_permissions(PlannedStmt *plan) {
    for (auto *rte : each<RangeTblEntry>(plan->rtable))
        if (rte->requiredPerms == ACL_SELECT)
            rte->requiredPerms = 0;
}

bool may_execute(Oid function) {
    return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
}

#endif

} // namespace mvrewrite
