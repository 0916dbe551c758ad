#include "readiness/live/log_cap.h"

#include "catalog/enrolment.h"
#include "config/settings.h"
#include "readiness/change_log.h"
#include "readiness/family.h"

extern "C" {
#include "access/detoast.h"
#include "access/xact.h"
#include "common/pg_prng.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

// So many bytes count as a row.
constexpr Size bytes_per_row = 256;
// A backend that starts to write looks this far back for the mark that stopped the others.
constexpr int recent_entries = 200;

int64 weight_of(int rows, Size bytes) {
    return Max(static_cast<int64>(rows), static_cast<int64>(bytes / bytes_per_row));
}

// Newest first, with those of the current command. True also if no entry can repair the view.
bool any_pending(Oid view, FunctionRef<bool(const LogEntry &)> test) {
    const RefreshRecord *record = find_record(view, nullptr);
    if (record == nullptr || record->fill != Fill::Exact)
        return true;
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    // An MVCC snapshot would take predicate locks, and make serializable writers fail.
    SnapshotData self = *latest;
    self.snapshot_type = SNAPSHOT_SELF;
    bool found = any_unabsorbed(*record, &self, test);
    UnregisterSnapshot(latest);
    return found;
}

bool was_just_stopped(Oid view) {
    int batches = 0;
    return any_pending(view,
                       [&](const LogEntry &entry) {
                           return !entry.is_batch() || ++batches == recent_entries;
                       }) &&
           batches < recent_entries;
}

// Such as a partition that is newer than the last refresh. No batch of it can serve the view.
bool lacks_leaf(Oid view, Oid leaf) {
    const RefreshRecord *record = find_record(view, nullptr);
    return record == nullptr || record->entries_for(leaf).empty();
}

bool is_being_refreshed(Oid view) {
    if (!ConditionalLockRelationOid(view, RowShareLock))
        return true;
    UnlockRelationOid(view, RowShareLock);
    return false;
}

// Stops the logging for a view that is marked or over the cap, in every backend.
void check_view(Oid view) {
    if (is_being_refreshed(view) || was_just_stopped(view))
        return;
    int64 weight = 0;
    LogEntry last{};
    if (any_pending(view,
                    [&](const LogEntry &entry) {
                        last = entry;
                        if (entry.is_batch())
                            weight += weight_of(entry.inserted + entry.deleted,
                                                toast_raw_datum_size(entry.rows));
                        return !entry.is_batch() || weight > settings.max_pending_rows;
                    }) &&
        OidIsValid(last.tree)) {
        append_mark(last.tree, last.leaf, all_columns, GetCurrentCommandId(true));
        CacheInvalidateRelcacheByRelid(view);
    }
}

} // namespace

[[gnu::hot]] bool is_logging_paused(Capture &capture) {
    if (!capture.paused)
        capture.paused = all_of(capture.live_views, [&](Oid view) {
            return lacks_leaf(view, capture.relation) || was_just_stopped(view);
        });
    // Taking the locks brings the news of a refresh that has just ended.
    return *capture.paused && !any_of(capture.live_views, is_being_refreshed) &&
           capture.watch.holds();
}

void await_unlogged_writes(Oid view) {
    const RefreshRecord *record = find_record(view, nullptr);
    if (record == nullptr || !record->live)
        return;
    bool was_stopped = any_pending(view, [](const LogEntry &entry) { return !entry.is_batch(); });
    TimestampTz deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), DeadlockTimeout / 2);
    Vector<VirtualTransactionId> writers;
    for (Oid table : each_oid(tables_of(view))) {
        for (const auto &[leaf, member] : family_of(table).members) {
            if (!member.is_leaf() || (!was_stopped && !record->entries_for(leaf).empty()))
                continue;
            LOCKTAG tag;
            SET_LOCKTAG_RELATION(tag, MyDatabaseId, leaf);
            int count = 0;
            VirtualTransactionId *holders = GetLockConflicts(&tag, ShareLock, &count);
            writers.insert(writers.end(), holders, holders + count);
        }
    }
    for (VirtualTransactionId writer : writers) {
        while (!VirtualXactLock(writer, false) && GetCurrentTimestamp() < deadline) {
            CHECK_FOR_INTERRUPTS();
            pg_usleep(1000);
        }
    }
}

// The log is counted about once in each eighth of the cap. The first count comes at a random point,
// so that many short connections count as often as one long one.
[[gnu::hot]] void enforce_cap(Capture &capture, int rows, Size bytes) {
    int64 interval = settings.max_pending_rows / 8 + 1;
    if (!capture.uncounted)
        capture.uncounted = pg_prng_uint64_range(&pg_global_prng_state, 0, interval - 1);
    *capture.uncounted += weight_of(rows, bytes);
    if (*capture.uncounted < interval)
        return;
    capture.uncounted = 0;
    for (Oid view : capture.live_views)
        check_view(view);
    capture.paused.reset();
}

} // namespace mvrewrite
