#include "readiness/live/repair.h"

#include "expr/constraints.h"
#include "pg/permissions.h"
#include "readiness/family.h"
#include "readiness/live/outline.h"
#include "readiness/live/partition_regions.h"
#include "readiness/live/pending_log.h"
#include "readiness/live/pending_rows.h"

extern "C" {
#include "catalog/partition.h"
#include "storage/lmgr.h"
#include "utils/rls.h"
}

namespace mvrewrite {
namespace {

// The query of a repair has a join for each set of changed tables.
constexpr int most_changed_tables = 5;

// A repair evaluates the definition as the current user, and must get what the refresh would.
Reason why_not_computable(const Outline &outline, const RefreshRecord &refresh) {
    if (const char *setting = changed_setting(refresh, outline.settings))
        return {
            "stale",
            psprintf("it is stale, and its changes cannot be applied under another %s", setting),
            "refresh the view"};
    for (Oid table : each_oid(outline.relations))
        if (check_enable_rls(table, InvalidOid, true) == RLS_ENABLED ||
            !outline.owner_may_read(table))
            return {"stale",
                    psprintf("it is stale, and \"%s\" cannot be read to apply its changes",
                             get_rel_name(table)),
                    "refresh the view"};
    if (!all_of(each_oid(outline.functions), may_execute))
        return {"stale",
                "it is stale, and applying its changes needs a function that the current "
                "user may not execute",
                "refresh the view"};
    return {};
}

// The middle of the power of four that holds the number.
int coarsely(int64 rows) {
    int64 limit = 64;
    while (limit < rows && limit < PG_INT32_MAX / 4)
        limit *= 4;
    return static_cast<int>(limit / 2);
}

bool constraints_hold(const Outline &outline, const RefreshRecord &refresh, Snapshot snapshot,
                      bool deletes) {
    FullTransactionId horizon = refresh.running.empty() ? refresh.xmax : refresh.running.front();
    if (FullTransactionIdIsValid(refresh.xid) && FullTransactionIdPrecedes(refresh.xid, horizon))
        horizon = refresh.xid;
    return all_of(each_oid(outline.relations), [&](Oid table) {
        return constraints_hold_for(table, snapshot) &&
               (!deletes || constraints_predate(table, XidFromFullTransactionId(horizon)));
    });
}

Reason repair_from_log(const Outline &outline, const RefreshRecord &refresh, Snapshot snapshot,
                       const PendingSummary &log, Repair &repair) {
    if (outline.not_live)
        return {"stale", psprintf("it is stale, and no longer live: %s", outline.not_live.text),
                outline.not_live.fix};
    bool deletes = false;
    for (Oid table : each_oid(outline.relations)) {
        PendingSummary::Rows total;
        for (const auto &[leaf, rows] : log.leaves) {
            if (is_leaf_of(refresh, leaf, table)) {
                total.inserted += rows.inserted;
                total.deleted += rows.deleted;
            }
        }
        if (total.inserted + total.deleted > 0)
            repair.pending.push_back(
                {table, total.deleted > 0, coarsely(total.inserted + total.deleted)});
        deletes |= total.deleted > 0;
    }
    repair.all_finite = refresh.all_finite;
    repair.constraints_hold = constraints_hold(outline, refresh, snapshot, deletes);

    int changed = 0;
    bool optional = false;
    for (const JoinedTable &joined : outline.tables) {
        changed += repair.pending_on(joined.table) != nullptr;
        optional |= joined.optional && repair.pending_on(joined.table) != nullptr;
    }
    const char *obstacle =
        changed == 0                    ? "its pending changes are to none of its tables"
        : changed > most_changed_tables ? "too many of its tables have changed"
        : optional && !repair.constraints_hold
            ? "the unique key of an outer join may be newer than its last refresh"
        : (optional || changed > 1) && outline.fragile_joins
            ? "a join condition might raise an error for the changed rows"
            : nullptr;
    return obstacle ? Reason{"stale", psprintf("it is stale, and %s", obstacle), "refresh the view"}
                    : Reason{};
}

// Its rows' place is now a gap in its parent, or, if that has gone too, in a table further up.
void note_lost_leaf(const Leaf &leaf, Repair &repair) {
    for (const auto &[oid, member] : family_of(leaf.table).members)
        if (member.is_inside && !member.is_leaf() &&
            (oid == leaf.parent || oid == leaf.table || member.depth < leaf.depth - 1))
            repair.with_gaps = list_append_unique_oid(repair.with_gaps, oid);
}

// A default partition gives up values to each new sibling.
bool is_under_default(const Family &family, Oid partition) {
    for (auto member = family.members.find(partition);
         member != family.members.end() && OidIsValid(member->second.parent);
         member = family.members.find(member->second.parent))
        if (get_default_partition_oid(member->second.parent) == member->first)
            return true;
    return false;
}

// Values that a leaf has given up may now lie in the gaps of a new partitioned partition. Only a
// leaf that has stayed in its place shows that those above it are not new.
void note_new_parents(const RefreshRecord &refresh, Repair &repair) {
    const Family &family = family_of(repair.partitioned);
    if (repair.with_gaps == NIL && !any_of(each_oid(repair.changed_leaves), [&](Oid leaf) {
            return is_under_default(family, leaf);
        }))
        return;
    FlatSet<Oid> old{repair.partitioned};
    for (const Leaf &leaf : refresh.leaves) {
        auto member = family.members.find(leaf.relation);
        if (member != family.members.end() && member->second.ancestry == leaf.ancestry)
            while (member != family.members.end() && old.insert(member->second.parent).second)
                member = family.members.find(member->second.parent);
    }
    for (const auto &[oid, member] : family.members)
        if (member.is_inside && !member.is_leaf() && !old.contains(oid))
            repair.with_gaps = list_append_unique_oid(repair.with_gaps, oid);
}

// False unless all changes are to partitions of one table.
bool list_changed_leaves(const RefreshRecord &refresh, const PendingSummary &log,
                         std::span<const PartitionChanges> partitions, Repair &repair) {
    auto in_table = [&](Oid table) {
        Oid before = std::exchange(repair.partitioned, table);
        return !OidIsValid(before) || before == table;
    };
    for (const PartitionChanges &changes : partitions) {
        if (!in_table(changes.table))
            return false;
        repair.changed_leaves = list_concat(repair.changed_leaves, changes.added);
    }
    for (const Leaf &leaf : refresh.leaves) {
        bool written = log.leaves.contains(leaf.relation);
        if (written && !in_table(leaf.table))
            return false;
        if (leaf.table != repair.partitioned || (!written && partitions.empty()))
            continue;
        const auto &members = family_of(leaf.table).members;
        auto member = members.find(leaf.relation);
        bool present = member != members.end() && member->second.is_leaf();
        // One that was attached again may have other bounds.
        if (!present || member->second.ancestry != leaf.ancestry)
            note_lost_leaf(leaf, repair);
        if (present && written)
            repair.changed_leaves = lappend_oid(repair.changed_leaves, leaf.relation);
    }
    list_sort(repair.changed_leaves, list_oid_cmp);
    list_deduplicate_oid(repair.changed_leaves);
    if (get_rel_relkind(repair.partitioned) != RELKIND_PARTITIONED_TABLE)
        return false;
    note_new_parents(refresh, repair);
    return true;
}

bool lock_partitioned_tables(Oid table) {
    return all_of(family_of(table).members, [](const auto &entry) {
        const auto &[oid, member] = entry;
        return !member.is_inside || member.is_leaf() ||
               (ConditionalLockRelationOid(oid, AccessShareLock) &&
                SearchSysCacheExists1(RELOID, ObjectIdGetDatum(oid)));
    });
}

} // namespace

bool find_repair(Oid view, const RefreshRecord &refresh, Snapshot snapshot,
                 std::span<const PartitionChanges> partitions, Verdict &verdict) {
    // Spares an ordinary stale view all that follows.
    if (!refresh.live &&
        all_of(refresh.leaves, [](const Leaf &leaf) { return leaf.relation == leaf.table; }) &&
        partitions.empty())
        return false;
    std::optional<PendingSummary> log = summarise_pending(refresh, snapshot);
    if (!log)
        return false;
    const Outline &outline = outline_of(view);
    if (outline.not_separable)
        return false;

    Repair repair;
    Reason obstacle;
    bool logged = !log->marked && partitions.empty();
    if (logged) {
        for (const auto &[leaf, rows] : log->leaves)
            verdict.pending_rows += static_cast<double>(rows.inserted + rows.deleted);
        obstacle = repair_from_log(outline, refresh, snapshot, *log, repair);
    } else if (!list_changed_leaves(refresh, *log, partitions, repair)) {
        return false;
    }
    if (!obstacle)
        obstacle = why_not_computable(outline, refresh);
    if (obstacle) {
        verdict.reason = obstacle;
        return false;
    }
    if (!logged &&
        (!lock_partitioned_tables(repair.partitioned) || changed_regions(view, repair).empty()))
        return false;
    verdict.repair = repair_to_node(repair);
    return true;
}

} // namespace mvrewrite
