#include "refresh/tracking.h"

#include "catalog/enrolment.h"
#include "catalog/installation.h"
#include "pg/list.h"
#include "pg/subtransaction.h"
#include "readiness/family.h"
#include "readiness/live/capture_triggers.h"
#include "readiness/triggers.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

void set_milliseconds(const char *setting, int value) {
    set_config_option(setting, psprintf("%d", value), PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
                      true, 0, false);
}

// Leaves the clean-up after a deadlock to the end of the subtransaction.
bool lock_unless_deadlocked(const LOCKTAG &tag, LOCKMODE mode) {
    volatile bool locked = true;
    PG_TRY();
    { LockAcquire(&tag, mode, true, false); }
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
bool lock_briefly(const LOCKTAG &tag, LOCKMODE mode) {
    int limit = Max(DeadlockTimeout / 2, 1);
    bool locked = false;
    run_and_roll_back([&] {
        set_milliseconds("lock_timeout", LockTimeout > 0 ? Min(LockTimeout, limit) : limit);
        set_milliseconds("deadlock_timeout", Max(limit / 20, 1));
        locked = lock_unless_deadlocked(tag, mode);
    });
    if (!locked)
        return false;
    LockAcquire(&tag, mode, false, false);
    LockRelease(&tag, mode, true);
    return true;
}

bool lock(const LOCKTAG &tag, LOCKMODE mode, Patience patience) {
    if (LockAcquire(&tag, mode, false, patience != Patience::Unlimited) == LOCKACQUIRE_NOT_AVAIL &&
        (patience == Patience::None || !lock_briefly(tag, mode)))
        return false;
    AcceptInvalidationMessages();
    return true;
}

// By default as CREATE TRIGGER does.
bool lock(Oid relation, Patience patience, LOCKMODE mode = ShareRowExclusiveLock) {
    LOCKTAG tag;
    SET_LOCKTAG_RELATION(tag, MyDatabaseId, relation);
    return lock(tag, mode, patience);
}

// Puts in order the transactions that add and drop views on one tree, which do not see each other.
bool lock_enrolments(Oid tree, LOCKMODE mode, Patience patience) {
    LOCKTAG tag;
    SET_LOCKTAG_OBJECT(tag, MyDatabaseId, TriggerRelationId, tree, 1);
    return lock(tag, mode, patience);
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

// InvalidOid if it is gone.
Oid tree_of(Oid relation) {
    const auto &members = family_of(relation).members;
    auto own = members.find(relation);
    return own != members.end() ? own->second.tree : InvalidOid;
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

void release_now(const FlatSet<Oid> &relations) {
    FlatMap<Oid, bool> is_locked; // by tree
    auto lock_tree_of = [&](Oid relation) {
        auto [tree, is_new] = is_locked.try_emplace(tree_of(relation), false);
        if (is_new && OidIsValid(tree->first))
            tree->second = lock_enrolments(tree->first, ExclusiveLock, Patience::Brief);
        return tree->second;
    };
    List *locked = NIL;
    for (Oid relation : relations)
        if (lock_tree_of(relation))
            locked = lappend_oid(locked, relation);

    // Decide first: each change to a member makes its family be read again.
    Vector<std::pair<Oid, bool>> to_strip; // and whether of all triggers
    for (Oid relation : each_oid(families_of(locked))) {
        bool is_unwanted = has_tracking_triggers(relation) && !is_wanted(relation);
        if ((is_unwanted || has_needless_capture(relation)) && lock_tree_of(relation))
            to_strip.emplace_back(relation, is_unwanted);
    }
    for (auto [relation, is_unwanted] : to_strip) {
        if (!lock(relation, Patience::Brief, lock_to_drop_triggers))
            return;
        drop_capturing_triggers(relation);
        if (is_unwanted)
            drop_tracking_triggers(relation);
    }
}

FlatSet<Oid> *to_release = nullptr; // in this transaction

void transaction_event(XactEvent event, void *) {
    const FlatSet<Oid> *relations = std::exchange(to_release, nullptr);
    if (relations == nullptr ||
        (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE) ||
        !OidIsValid(extension_oid()))
        return;
    PushActiveSnapshot(GetLatestSnapshot());
    release_now(*relations);
    PopActiveSnapshot();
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

void capture_family(Oid table, Patience patience) {
    release_relations(update_capture(table, [&](Oid member) { return lock(member, patience); }));
}

void claim_triggers(Oid table, Patience patience) {
    if (Oid tree = tree_of(table); OidIsValid(tree))
        lock_enrolments(tree, ShareLock, patience);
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
    static bool is_registered = false; // not before it is needed, since every transaction pays
    if (relations == NIL)
        return;
    if (!std::exchange(is_registered, true))
        RegisterXactCallback(transaction_event, nullptr);
    if (to_release == nullptr)
        to_release = in_context(TopTransactionContext, [] { return make<FlatSet<Oid>>(); });
    for (Oid relation : each_oid(relations))
        to_release->insert(relation);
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
