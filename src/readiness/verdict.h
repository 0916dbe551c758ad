// A view's readiness under a snapshot: the question that both gates ask.
#pragma once

#include "block/reason.h"
#include "expr/stability.h"
#include "expr/time/range.h"
#include "mvrewrite/readiness.h"

namespace mvrewrite {

// What the view's last refresh recorded.
struct RefreshRecord;

// The first of these settings whose value is not the refresh's, by name; null if all agree.
const char *changed_setting(const RefreshRecord &refresh, SettingSet settings);
// The refresh's TimeZone, or null if the view does not depend on it.
const char *refresh_time_zone(const RefreshRecord &refresh);

std::span<const ColumnRange> stored_time_ranges(const RefreshRecord &refresh);

struct Verdict {
    Readiness readiness = Readiness::NotReady;
    Reason reason; // unless Ready
    // The cause may pass without any invalidation (a busy view, this transaction's own write, an
    // old snapshot), so a plan that left the view out must not be kept.
    bool transient = false;
    // Null when the stored rows are the answer. Otherwise the view is Ready only when read through
    // rewrite/source/current_rows.h; a plan built for one repair serves while it is equal().
    Node *repair = nullptr;
    double pending_rows = 0;
    const RefreshRecord *refresh = nullptr; // unless NotReady
};

// The caller holds a lock on the view. `max_staleness` is in milliseconds, -1 for any.
Verdict check_readiness(Oid view, Snapshot snapshot, int max_staleness);

// The same without regard to the isolation level, for those who do not answer a query with it.
// `stale_since`, if given, receives the time up to which a stale view was exact.
Verdict assess_view(Oid view, Snapshot snapshot, int max_staleness,
                    std::optional<TimestampTz> *stale_since = nullptr);

// Is a statement of this transaction in the middle of writing the table, or are trigger events
// pending on it? Foreign keys do not hold then.
bool write_in_progress(Oid table);

} // namespace mvrewrite
