#include "refresh/tracking.h"

#include "catalog/enrolment.h"
#include "pg/list.h"
#include "pg/subtransaction.h"
#include "readiness/family.h"
#include "readiness/triggers.h"

extern "C" {
#include "access/relation.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/guc.h"
}

namespace mvrewrite {
namespace {

constexpr LOCKMODE trigger_lock = ShareRowExclusiveLock;

// A session's lock outlives the subtransaction that catches the timeout.
bool lock_briefly(Oid relation) {
    int limit = Max(DeadlockTimeout / 2, 1);
    LockRelId id = {relation, MyDatabaseId};
    const ErrorData *timeout = run_and_roll_back([&] {
        set_config_option("lock_timeout",
                          psprintf("%d", LockTimeout > 0 ? Min(LockTimeout, limit) : limit),
                          PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
        LockRelationIdForSession(&id, trigger_lock);
    });
    if (timeout != nullptr)
        return false;
    LockRelationOid(relation, trigger_lock);
    UnlockRelationIdForSession(&id, trigger_lock);
    return true;
}

bool lock(Oid relation, Patience patience) {
    if (ConditionalLockRelationOid(relation, trigger_lock))
        return true;
    if (patience != Patience::Unlimited)
        return patience == Patience::Brief && lock_briefly(relation);
    LockRelationOid(relation, trigger_lock);
    return true;
}

// A statement of ours that is writing it would go on without the new triggers.
bool is_being_written_by_us(Oid relation) {
    if (!CheckRelationOidLockedByMe(relation, RowExclusiveLock, false))
        return false;
    Relation opened = relation_open(relation, NoLock);
    bool in_use = opened->rd_refcnt > 1;
    relation_close(opened, NoLock);
    return in_use;
}

// Ancestors first, which is the order in which writers lock them.
Vector<Member> members_that(Oid table, FunctionRef<bool(const Member &)> test) {
    Vector<Member> found;
    for (const auto &[relation, member] : family_of(table).members)
        if (member.needs_triggers() && test(member))
            found.push_back(member);
    std::ranges::sort(
        found, {}, [](const Member &member) { return std::pair(member.depth, member.relation); });
    return found;
}

} // namespace

Oid track_family(Oid table, Patience patience) {
    auto lacks_triggers = [](const Member &member) { return !member.has_own_triggers; };
    for (const Member &member : members_that(table, lacks_triggers))
        if (!lock(member.relation, patience))
            return member.relation;
    // Others may have added them, or changed the family, while we waited.
    for (const Member &member : members_that(table, lacks_triggers)) {
        if (!lock(member.relation, Patience::None) || is_being_written_by_us(member.relation))
            return member.relation;
        create_tracking_triggers(member.relation, member.kind, member.tree);
    }
    return InvalidOid;
}

bool lock_out_writers(Oid table, Patience patience) {
    return all_of(members_that(table, [](const Member &) { return true; }),
                  [&](const Member &member) { return lock(member.relation, patience); });
}

// Two relations are in each other's family when they share a descendant.
bool is_wanted(Oid relation) {
    return any_of(family_of(relation).members,
                  [](const auto &member) { return !views_on(member.first).empty(); });
}

void release_relations(const List *relations) {
    List *unwanted = NIL;
    for (Oid relation : each_oid(relations))
        if (!is_wanted(relation))
            unwanted = lappend_oid(unwanted, relation);
    for (Oid relation : each_oid(unwanted))
        drop_tracking_triggers(relation);
}

List *families_of(const List *tables) {
    List *relations = NIL;
    for (Oid table : each_oid(tables))
        for (const auto &[relation, member] : family_of(table).members)
            relations = lappend_oid(relations, relation);
    list_sort(relations, list_oid_cmp);
    list_deduplicate_oid(relations);
    return relations;
}

} // namespace mvrewrite
