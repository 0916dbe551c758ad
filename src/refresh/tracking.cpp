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

void set_milliseconds(const char *setting, int value) {
    set_config_option(setting, psprintf("%d", value), PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
                      true, 0, false);
}

// Leaves the clean-up after a deadlock to the end of the subtransaction.
bool lock_unless_deadlocked(LockRelId *id) {
    volatile bool locked = true;
    PG_TRY();
    { LockRelationIdForSession(id, trigger_lock); }
    PG_CATCH();
    {
        if (geterrcode() != ERRCODE_T_R_DEADLOCK_DETECTED)
            PG_RE_THROW();
        FlushErrorState();
        locked = false;
    }
    PG_END_TRY();
    return locked;
}

// A session's lock outlives the subtransaction that catches the timeout. Looking for a deadlock
// early makes us its victim, and sends autovacuum away in time.
bool lock_briefly(Oid relation) {
    int limit = Max(DeadlockTimeout / 2, 1);
    LockRelId id = {relation, MyDatabaseId};
    bool locked = false;
    run_and_roll_back([&] {
        set_milliseconds("lock_timeout", LockTimeout > 0 ? Min(LockTimeout, limit) : limit);
        set_milliseconds("deadlock_timeout", Max(limit / 20, 1));
        locked = lock_unless_deadlocked(&id);
    });
    if (!locked)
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
