#include "oneof/branch_plan.h"

#include "oneof/scan.h"
#include "pg/normal_form.h"
#include "pg/walk.h"
#include "readiness/family.h"
#include "rewrite/source/current_rows.h"

extern "C" {
#include "access/relation.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/resowner.h"
#include "utils/rls.h"
}

namespace mvrewrite {

planner_hook_type next_planner = standard_planner;

namespace {

// Runs `work` and releases the locks that it took. After an error the parent owner does that.
void with_brief_locks(FunctionRef<void()> work) {
    ResourceOwner parent = CurrentResourceOwner;
    ResourceOwner owner = ResourceOwnerCreate(parent, "OneOf planning");
    CurrentResourceOwner = owner;
    work();
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_BEFORE_LOCKS, true, false);
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_LOCKS, false,
                         false); // "commit" would pass them on
    ResourceOwnerRelease(owner, RESOURCE_RELEASE_AFTER_LOCKS, true, false);
    CurrentResourceOwner = parent;
    ResourceOwnerDelete(owner);
}

bool try_lock(Oid relation) {
    return ConditionalLockRelationOid(relation, AccessShareLock);
}

List *indexes_of(const List *tables) {
    List *indexes = NIL;
    for (Oid table : each_oid(tables)) {
        Relation relation = relation_open(table, NoLock);
        indexes = list_concat(indexes, RelationGetIndexList(relation));
        relation_close(relation, NoLock);
    }
    return indexes;
}

bool try_lock_existing(Oid table) {
    return try_lock(table) && SearchSysCacheExists1(RELOID, ObjectIdGetDatum(table));
}

// Is it neither a table of the statement nor a partition of one?
bool is_added(const RangeTblEntry *scan, const Permissions &own) {
    return !own.covers(scan->relid) && !any_of(each_oid(with_ancestors(scan->relid)),
                                               [&](Oid table) { return own.covers(table); });
}

// Whoever holds one of these may be about to refresh our view, so waiting could deadlock.
bool lock_what_planning_opens(const List *scans, const Permissions &own, BranchPlan &plan) {
    for (const auto *scan : each<RangeTblEntry>(scans)) {
        if (!try_lock_existing(scan->relid))
            return false;
        List *tables = scan->inh && has_subclass(scan->relid)
                           ? find_all_inheritors(scan->relid, NoLock, nullptr)
                           : list_make1_oid(scan->relid);
        if (!all_of(each_oid(tables), try_lock_existing))
            return false;
        if (is_added(scan, own))
            plan.indexes = list_concat_unique_oid(plan.indexes, indexes_of(tables));
    }
    return all_of(each_oid(plan.indexes), try_lock);
}

// While a cursor is open, its own connection cannot alter or index a table that it reads. PL/pgSQL
// says NO SCROLL of a FOR loop, and allows parallel plans only for what runs to its end.
Reason why_not_for_cursor(const List *scans, const Permissions &own, int options) {
    if ((options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL | CURSOR_OPT_NO_SCROLL)) == 0 ||
        (options & CURSOR_OPT_PARALLEL_OK) != 0)
        return {};
    for (const auto *scan : each<RangeTblEntry>(scans))
        if (is_added(scan, own))
            return {"stale",
                    psprintf("a cursor would keep \"%s\" open, which its query does not name",
                             get_rel_name(scan->relid)),
                    "refresh the view"};
    return {};
}

// Notes the functions that the rewrite has added, and returns the scans of all but its views.
List *survey(const Query *query, const Original &original, const Branch &branch, BranchPlan &plan) {
    List *scans = NIL;
    any_node(query, [&](Node *node) {
        auto *rte = as<RangeTblEntry>(node);
        if (rte == nullptr)
            add_functions_of(node, plan.functions);
        else if (rte->rtekind == RTE_RELATION && !list_member_oid(branch.views, rte->relid))
            scans = lappend(scans, rte);
        return false;
    });
    plan.functions = list_difference_oid(plan.functions, original.functions);
    return scans;
}

Query *query_for_verdicts(const Branch &branch, ViewGate &gate, BranchPlan &plan, Reason &refusal) {
    Query *query = deep_copy(branch.query);
    for (Oid view : each_oid(branch.views)) {
        const Verdict &verdict = gate.verdict(view);
        if (verdict.repair != nullptr) {
            if (Reason hazard = why_repair_could_fail(query, view)) {
                refusal = hazard;
                return nullptr;
            }
            read_current_rows(query, view, verdict.repair);
        }
        plan.repairs = lappend(plan.repairs, deep_copy(verdict.repair));
        plan.pending_rows += verdict.pending_rows;
    }
    return any_of(each(plan.repairs), [](Node *repair) { return repair; })
               ? deep_copy(query) // the repair may share nodes with cached definitions
               : query;
}

void inherit_identity(PlannedStmt *plan, const Query *original) {
    plan->queryId = original->queryId;
    plan->canSetTag = original->canSetTag;
    plan->stmt_location = original->stmt_location;
    plan->stmt_len = original->stmt_len;
}

} // namespace

BranchPlan *plan_base(const Choice &choice, const Branch &base, const PlanningInput &input) {
    InvalidationStamp stamp = InvalidationStamp::now();
    const Original &original = choice.original;
    bool amended = base.query != nullptr;
    Query *query = deep_copy(amended ? base.query : original.query);
    if (amended)
        to_planner_form(query);
    PlannedStmt *plan = next_planner(query, input.text, original.cursor_options, input.params);
    if (amended) {
        original.permissions.attach_to(plan);
        inherit_identity(plan, original.query);
    }
    return make<BranchPlan>(plan, stamp);
}

void lock_base(const BranchPlan &plan) {
    if (plan.locked_by_carrier)
        return;
    for (const auto *rte : each<RangeTblEntry>(plan.statement->rtable))
        if (rte->rtekind == RTE_RELATION)
            LockRelationOid(rte->relid, rte->rellockmode);
}

BranchPlan *plan_on_views(const Choice &choice, const Branch &branch, ViewGate &gate,
                          const PlanningInput &input, Reason &refusal) {
    const Original &original = choice.original;
    auto *plan = make<BranchPlan>(nullptr, InvalidationStamp::now());
    plan->indexes = indexes_of(branch.views);
    with_brief_locks([&] {
        Query *query = query_for_verdicts(branch, gate, *plan, refusal);
        if (query == nullptr)
            return;
        List *scans = survey(query, original, branch, *plan);
        const Permissions &own = choice.offer->permissions;
        if (Reason hazard = why_not_for_cursor(scans, own, original.cursor_options)) {
            refusal = hazard;
            return;
        }
        if (!lock_what_planning_opens(scans, own, *plan))
            return;
        to_planner_form(query);
        query->queryId = 0; // pg_stat_statements would count each branch as a planning
        plan->statement = next_planner(query, input.text, original.cursor_options, input.params);
        plan->profile = ScanProfile::of(plan->statement);
    });
    PlannedStmt *statement = plan->statement;
    if (statement == nullptr)
        return nullptr;

    waive_read_permissions(statement);
    choice.offer->permissions.attach_to(statement);
    inherit_identity(statement, original.query);
    statement->planTree = one_of_over(statement->planTree);
    for (const auto *rte : each<RangeTblEntry>(statement->rtable))
        if (rte->rtekind == RTE_RELATION && !list_member_oid(branch.views, rte->relid) &&
            !original.permissions.covers(rte->relid))
            plan->tables = lappend_oid(plan->tables, rte->relid);
    return plan;
}

bool lock_for_views(const BranchPlan &plan) {
    if (!all_of(each_oid(plan.tables), try_lock))
        return false;
    int locked = 0;
    while (locked < list_length(plan.indexes) && try_lock(nth_oid(plan.indexes, locked)))
        locked++;
    if (locked == list_length(plan.indexes))
        return true;
    unlock_indexes(list_truncate(list_copy(plan.indexes), locked));
    return false;
}

void unlock_indexes(const List *indexes) {
    for (Oid index : each_oid(indexes))
        UnlockRelationOid(index, AccessShareLock);
}

bool additions_permitted(const BranchPlan &plan) {
    return all_of(each_oid(plan.functions), may_execute) &&
           all_of(each_oid(plan.tables), [](Oid table) {
               return check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
           });
}

} // namespace mvrewrite
