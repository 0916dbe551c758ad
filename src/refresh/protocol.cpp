#include "refresh/protocol.h"

#include "catalog/options.h"
#include "expr/recorded_settings.h"
#include "pg/catalog_row.h"
#include "pg/transaction_id.h"
#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/gate.h"
#include "readiness/live/advice.h"
#include "readiness/own_writes.h"
#include "readiness/prune.h"
#include "refresh/heap_diff.h"
#include "refresh/leaves.h"
#include "refresh/stored_values.h"
#include "refresh/times_behind.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

void record_snapshot(RefreshRecord &record, Snapshot snapshot) {
    record.xid = GetTopFullTransactionId();
    record.command = snapshot->curcid;
    record.xmax = widen(snapshot->xmax, record.xid);
    for (TransactionId xid : std::span(snapshot->xip, snapshot->xcnt))
        record.running.push_back(widen(xid, record.xid));
    std::ranges::sort(record.running, {}, &FullTransactionId::value);
}

bool wants_live(Oid view) {
    return stored_options(view).value_or(EnrolmentOptions{}).live;
}

void track_tables(Oid view, const ViewInputs &inputs, Patience patience) {
    for (const NamedTable &named : inputs.tables)
        if (Oid busy = track_family(named.table, patience); OidIsValid(busy))
            ereport(
                NOTICE,
                errmsg("materialized view \"%s\" will not answer queries until its next refresh",
                       get_rel_name(view)),
                errdetail("Tracking could not start, since an open transaction has locked %s.",
                          qualified_name(busy)));
}

// Returns whether writers may have logged less than a live view now needs.
bool relist(Oid view, const ViewInputs &inputs, bool live, Patience patience) {
    List *left_tables = tables_of(view);
    std::span<const NamedTable> tables(inputs.tables.data(),
                                       inputs.refusal ? 0 : inputs.tables.size());
    if (!list_view(view, tables, live))
        return false;
    for (const NamedTable &named : tables) {
        claim_triggers(named.table, patience);
        left_tables = list_delete_oid(left_tables, named.table);
    }
    release_relations(left_tables);
    return live;
}

bool any_pending(const RefreshRecord &record, FunctionRef<bool(const LogEntry &)> test) {
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    bool found = any_unabsorbed(record, latest, test);
    UnregisterSnapshot(latest);
    return found;
}

// A live view applies each batch that its record has not absorbed, so it must be sure of them all.
void start_capture(RefreshRecord &record, const ViewInputs &inputs, bool needs_more,
                   Patience patience) {
    bool sure = true;
    for (const NamedTable &named : inputs.tables) {
        if (needs_more)
            sure &= lock_out_writers(named.table, patience);
        capture_family(named.table, patience);
    }
    if (record.fill == Fill::Exact &&
        (!sure || (needs_more &&
                   any_pending(record, [](const LogEntry &entry) { return entry.is_batch(); }))))
        record.fill = Fill::Overtaken;
}

// Batches after an old snapshot may have been pruned in part, and the fill has seen what an event
// trigger wrote just before it, and what a statement of ours has yet to log.
bool has_doubtful_batch(const RefreshRecord &record) {
    if (any_of(record.trees, is_being_written))
        return true;
    return any_pending(record, [&](const LogEntry &entry) {
        return entry.is_batch() &&
               (IsolationUsesXactSnapshot() || entry.xid.value == record.xid.value);
    });
}

} // namespace

Refresh::Refresh(const ViewInputs &inputs) : before_(inputs) {
    if (before_.refusal)
        before_.tables.clear();
    for (const NamedTable &named : before_.tables) {
        LockRelationOid(named.table, AccessShareLock);
        if (named.with_children)
            find_all_inheritors(named.table, AccessShareLock, nullptr);
    }
    AcceptInvalidationMessages();
    leaves_before_ = current_leaves(before_);
    FlatSet<Oid> trees;
    for (const Leaf &leaf : leaves_before_)
        if (trees.insert(leaf.tree).second)
            close_gate(leaf.tree);

    CommandCounterIncrement();
    record_.time =
        IsolationUsesXactSnapshot() ? GetCurrentTransactionStartTimestamp() : GetCurrentTimestamp();
    PushCopiedSnapshot(GetTransactionSnapshot());
    UpdateActiveSnapshotCommandId();
    snapshot_ = RegisterSnapshot(GetActiveSnapshot());
    PushCopiedSnapshot(snapshot_); // one that the fill may alter
    record_.setting_values = record_settings();
    record_.fill = is_under_row_security(before_) ? Fill::RowSecurity : Fill::Exact;
}

void Refresh::abandon() {
    PopActiveSnapshot();
    PopActiveSnapshot();
    UnregisterSnapshot(snapshot_);
}

// A leaf is trusted if it was the same before the fill, and if every write to it that the snapshot
// does not see is sure to be in the log.
void Refresh::compare_leaves(const ViewInputs &after) {
    auto key = [](const Leaf &leaf) { return std::pair(leaf.relation, leaf.table); };
    record_.leaves = current_leaves(after);
    if (!std::ranges::includes(record_.leaves, leaves_before_, {}, key, key))
        record_.fill = Fill::Overtaken;
    for (Leaf &leaf : record_.leaves) {
        leaf.columns = columns_read(leaf, after);
        auto was = std::ranges::lower_bound(leaves_before_, key(leaf), {}, key);
        bool same = was != leaves_before_.end() && key(*was) == key(leaf) &&
                    was->filenode == leaf.filenode && was->ancestry == leaf.ancestry;
        bool logged = same && was->triggers == leaf.triggers && !IsolationUsesXactSnapshot();
        auto is_heap = [&] {
            const auto &family = family_of(leaf.table).members;
            auto member = family.find(leaf.relation);
            return member != family.end() && member->second.untrackable == nullptr;
        };
        if (!same || (!logged && is_heap() && changed_since(leaf.relation, snapshot_)))
            leaf.filenode = InvalidOid;
    }
    record_.find_trees();
}

void Refresh::settle(Patience patience, bool may_relist) {
    Oid view = record_.view;
    record_snapshot(record_, snapshot_);
    ViewInputs after = lock_inputs(view);
    // Writers go by the listing, so without a new one the view cannot become live.
    record_.live =
        wants_live(view) && !why_not_live(view) && (may_relist || find_record(view, nullptr)->live);
    bool needs_more = may_relist && relist(view, after, record_.live, patience);
    if (after.refusal || before_.refusal) {
        record_.fill = Fill::None;
        after.tables.clear();
    } else if (is_under_row_security(after)) {
        record_.fill = Fill::RowSecurity;
    }
    track_tables(view, after, patience);
    AcceptInvalidationMessages();
    Fill fill = record_.fill;
    compare_leaves(after);
    start_capture(record_, after, needs_more, patience);
    if (record_.live && has_doubtful_batch(record_))
        record_.fill = Fill::Overtaken;
    if (fill != Fill::Exact)
        record_.fill = fill;

    // If a function was replaced meanwhile, the rows follow neither version for sure.
    record_.definition = after.code == before_.code ? after.definition : ~after.definition;
    record_.settings = after.settings;
    record_.filenode = cached_row<FormData_pg_class>(RELOID, view)->relfilenode;
    store_record(record_);
    abandon();
    for (Oid tree : record_.trees)
        prune_log(tree);
}

void Refresh::finish(Oid view, Patience patience) {
    CommandCounterIncrement();
    record_.view = view;
    // REFRESH CONCURRENTLY compares with the rows that its snapshot sees, not with the current
    // ones.
    const RefreshRecord *seen = find_record(view, snapshot_);
    if (record_.fill == Fill::Exact && IsolationUsesXactSnapshot() &&
        (seen == nullptr || seen->superseded) && changed_since(view, snapshot_))
        record_.fill = Fill::None;
    measure_stored_values(record_);
    record_times_behind(record_, snapshot_);
    settle(patience, true);
}

void Refresh::finish_fold(Oid view, Patience patience) {
    CommandCounterIncrement();
    record_.view = view;
    settle(patience, false);
    note_view_written(view);
}

ViewInputs lock_inputs(Oid view) {
    for (;;) {
        Watch watch;
        ViewInputs inputs = inputs_of_view(view, watch);
        bool all_locked = true;
        for (Oid plain : each_oid(inputs.plain_views)) {
            all_locked &= CheckRelationOidLockedByMe(plain, AccessShareLock, true);
            LockRelationOid(plain, AccessShareLock);
        }
        if (all_locked)
            return inputs;
    }
}

void enrol_unfilled(Oid view, Patience patience) {
    ViewInputs inputs = lock_inputs(view);
    if (inputs.refusal)
        inputs.tables.clear();
    RefreshRecord record;
    record.view = view;
    record.live = wants_live(view) && !why_not_live(view);
    bool needs_more = relist(view, inputs, record.live, patience);
    for (const NamedTable &named : inputs.tables)
        track_family(named.table, patience);
    start_capture(record, inputs, needs_more, patience);
    store_record(record);
}

void apply_options(const RefreshRecord &last) {
    RefreshRecord record = last;
    record.live = wants_live(record.view);
    if (record.live == last.live)
        return;
    for (Oid tree : record.trees)
        close_gate(tree);
    ViewInputs inputs = lock_inputs(record.view);
    bool needs_more = relist(record.view, inputs, record.live, Patience::Unlimited);
    start_capture(record, inputs, needs_more, Patience::Unlimited);
    store_record(record);
}

void withdraw(Oid view) {
    const RefreshRecord *last = find_record(view, nullptr);
    if (last == nullptr)
        return;
    erase_record(view);
    relist(view, ViewInputs{}, false, Patience::None);
    List *leaves = NIL; // some may have left their table since
    for (const Leaf &leaf : last->leaves)
        leaves = list_concat(leaves, with_ancestors(leaf.relation));
    list_sort(leaves, list_oid_cmp);
    list_deduplicate_oid(leaves);
    release_relations(leaves);
    for (Oid tree : last->trees)
        prune_log(tree);
}

// Whether or not a view reads it yet: one may be enrolled before we commit.
void note_view_written(Oid view) {
    note_write(get_rel_type_id(view), view);
}

} // namespace mvrewrite
