#include "readiness/verdict.h"

#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/own_writes.h"
#include "readiness/standing.h"
#include "readiness/status.h"

extern "C" {
#include "access/parallel.h"
#include "access/twophase.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "replication/logicalworker.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

Verdict not_ready(const Reason &reason, bool transient) {
    return {.readiness = Readiness::NotReady, .reason = reason, .transient = transient};
}

Verdict usable(const RefreshRecord &refresh, const Reason &doubt = {}) {
    return {.readiness = doubt ? Readiness::Unknown : Readiness::Ready,
            .reason = doubt,
            .refresh = &refresh};
}

Verdict without_record(Oid view) {
    if (find_record(view, nullptr) == nullptr)
        return not_ready(why_not_enrolled(view), false);
    return not_ready({"old_snapshot", "the view was enrolled after the snapshot was taken"}, true);
}

const Reason &written_table(const RefreshRecord &refresh, const Standing &standing,
                            const LogEntry &entry) {
    const Leaf &leaf = OidIsValid(entry.leaf)
                           ? refresh.entries_for(entry.leaf).front()
                           : *std::ranges::find(refresh.leaves, entry.tree, &Leaf::tree);
    auto found = standing.written.find(leaf.table);
    return (found != standing.written.end() ? found : standing.written.begin())->second;
}

// Why the stored rows are not the answer; no reason if nothing shows that.
Verdict find_staleness(const RefreshRecord &refresh, const Standing &standing, Snapshot snapshot) {
    Verdict verdict = not_ready(standing.changed, refresh.superseded);
    if (!standing.changed)
        any_unabsorbed(refresh, snapshot, [&](const LogEntry &entry) {
            if (standing.doubt && entry.columns == triggers_changed)
                return false;
            verdict.reason = written_table(refresh, standing, entry);
            verdict.transient |= entry.xid.value == GetTopFullTransactionIdIfAny().value;
            return true;
        });
    return verdict;
}

// When the first change that the view lacks was committed, or a time before that.
TimestampTz exact_until(const RefreshRecord &refresh, const Standing &standing, Snapshot snapshot) {
    if (standing.changed || standing.doubt)
        return refresh.time;
    TimestampTz oldest = DT_NOEND;
    any_unabsorbed(refresh, snapshot, [&](const LogEntry &entry) {
        oldest = Min(oldest, entry.time);
        return false;
    });
    return oldest != DT_NOEND ? Max(oldest, refresh.time) : GetCurrentTransactionStartTimestamp();
}

bool is_recent(const RefreshRecord &refresh, const Standing &standing, Snapshot snapshot,
               int max_staleness) {
    if (max_staleness <= 0)
        return max_staleness < 0;
    TimestampTz limit = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), -max_staleness);
    return refresh.time >= limit || exact_until(refresh, standing, snapshot) >= limit;
}

// A repaired view holds values that its refresh never saw.
const RefreshRecord *without_stored_values(const RefreshRecord &refresh) {
    auto *copy = make<RefreshRecord>();
    static_cast<RefreshFacts &>(*copy) = refresh;
    copy->view = refresh.view;
    copy->setting_values = refresh.setting_values;
    return copy;
}

// Logical apply opens no statement, and runs queries only from triggers in the middle of a change.
bool is_open(const RefreshRecord &refresh, Snapshot snapshot) {
    return IsLogicalWorker() || any_of(refresh.trees, [&](Oid tree) {
               return is_being_written(tree) || may_miss_own_batch(tree, snapshot);
           });
}

Verdict judge(const RefreshRecord &refresh, const Standing &standing, Snapshot snapshot,
              int max_staleness) {
    if (standing.obstacle && refresh.superseded)
        return not_ready({"old_snapshot", "the view was refreshed after the snapshot was taken"},
                         true);
    if (standing.obstacle)
        return not_ready(standing.obstacle, false);
    Verdict verdict = find_staleness(refresh, standing, snapshot);
    if (is_open(refresh, snapshot)) {
        verdict =
            not_ready({"write_in_progress", "a statement is writing to a table of the view"}, true);
    } else if (!verdict.reason) {
        verdict = usable(refresh, standing.doubt);
    } else if (!standing.doubt && standing.partitions &&
               find_repair(refresh.view, refresh, snapshot,
                           {standing.partitions->data(), standing.partitions->size()}, verdict)) {
        verdict.readiness = Readiness::Ready;
        verdict.reason = {};
        verdict.refresh = without_stored_values(refresh);
    }
    if (verdict.readiness != Readiness::Ready &&
        is_recent(refresh, standing, snapshot, max_staleness))
        return usable(refresh);
    return verdict;
}

// Of two snapshots with one xmax, the later lists no transaction that the earlier does not. So if
// they list equally many, they see the same.
int running_count(Snapshot snapshot) {
    if (snapshot->takenDuringRecovery)
        return snapshot->subxcnt;
    if (max_prepared_xacts == 0)
        return static_cast<int>(snapshot->xcnt);
    // A transaction is listed twice while it is being prepared.
    SmallVector<TransactionId, 64> running(snapshot->xip, snapshot->xip + snapshot->xcnt);
    std::sort(running.begin(), running.end());
    return static_cast<int>(std::unique(running.begin(), running.end()) - running.begin());
}

} // namespace

Verdict assess_view(Oid view, Snapshot snapshot, int max_staleness,
                    std::optional<TimestampTz> *stale_since) {
    bool repeats = max_staleness == 0 && stale_since == nullptr && open_statement_count() == 0 &&
                   !TransactionIdIsValid(GetTopTransactionIdIfAny());
    if (const Standing *known = repeats ? cached_standing(view) : nullptr;
        known != nullptr && known->last.xmax == snapshot->xmax &&
        known->last.running == running_count(snapshot) && is_cached_record(view, known->serial))
        return known->last.verdict;

    const RefreshRecord *refresh = find_record(view, snapshot);
    if (refresh == nullptr)
        return without_record(view);
    Standing &standing = standing_of(*refresh);
    Verdict verdict = judge(*refresh, standing, snapshot, max_staleness);
    if (repeats && verdict.readiness != Readiness::NotReady && verdict.repair == nullptr)
        standing.last = {snapshot->xmax, running_count(snapshot), verdict};
    if (stale_since != nullptr && !standing.obstacle &&
        find_staleness(*refresh, standing, snapshot).reason)
        *stale_since = exact_until(*refresh, standing, snapshot);
    return verdict;
}

Verdict check_readiness(Oid view, Snapshot snapshot, int max_staleness) {
    if (IsolationIsSerializable())
        return not_ready({"serializable",
                          "reading a view would hide the conflicts that "
                          "SERIALIZABLE must detect",
                          "use REPEATABLE READ if the transaction only reads"},
                         true);
    if (!IsMVCCSnapshot(snapshot) || IsParallelWorker())
        return not_ready({"unusual_snapshot", "the statement has no snapshot of its own"}, true);
    return assess_view(view, snapshot, max_staleness);
}

bool write_in_progress(Oid table) {
    if (open_statement_count() == 0 && !TransactionIdIsValid(GetTopTransactionIdIfAny()))
        return false;
    return any_of(family_of(table).members, [](const auto &member) {
        return is_being_written(member.second.tree) || AfterTriggerPendingOnRel(member.first);
    });
}

} // namespace mvrewrite
