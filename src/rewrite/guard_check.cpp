#include "rewrite/guard_check.h"

#include "expr/build.h"
#include "expr/fold.h"
#include "expr/guard.h"
#include "expr/implication.h"
#include "match/time_buckets.h"
#include "readiness/live/pending_times.h"
#include "rewrite/source/current_rows.h"

namespace mvrewrite {
namespace {

Reason check_time_zone(const Guard &guard, const Execution &execution) {
    const Verdict &verdict = execution.verdict_of(guard.relation);
    auto column = static_cast<AttrNumber>(guard.number);
    auto holds = [&](const TimeRange &range) {
        return time_zone_guard_holds(guard, refresh_time_zone(*verdict.refresh), range.low,
                                     range.high, execution.params);
    };
    if (verdict.repair == nullptr
            ? holds(range_in(stored_time_ranges(*verdict.refresh), column))
            : holds(unknown_range) ||
                  (column != 0 && holds(repaired_time_range(verdict, column, execution.snapshot))))
        return {};
    return {"time_zone",
            "the view's time buckets do not line up with the query's in this time zone",
            "refresh the view in the query's time zone, or create one with finer buckets"};
}

Reason check(const Guard &guard, const Execution &execution) {
    switch (guard.kind) {
    case GuardKind::Condition:
        if (is_true(fold_for_execution(guard.detail, execution.params)))
            return {};
        return {"parameter",
                "an offset or a time bound of this execution cuts through the view's groups",
                nullptr};
    case GuardKind::Implication:
        if (implies_for_execution(first<List>(as<List>(guard.detail)),
                                  second(as<List>(guard.detail)), execution.params))
            return {};
        return {"parameter", "the values of this execution reach beyond the view's filter",
                "widen the view's filter"};
    case GuardKind::Settings:
        if (const char *name = changed_setting(*execution.verdict_of(guard.relation).refresh,
                                               static_cast<SettingSet>(guard.number)))
            return {"other_setting", psprintf("the view was refreshed under another %s", name),
                    psprintf("refresh the view under this connection's %s", name)};
        return {};
    case GuardKind::TimeZone:
        return check_time_zone(guard, execution);
    case GuardKind::ForeignKey:
        if (!write_in_progress(guard.relation))
            return {};
        return {"foreign_key_unsettled",
                "the rewrite rests on a foreign key, and a statement that writes its tables is "
                "under way",
                nullptr};
    case GuardKind::AsStored:
        if (execution.verdict_of(guard.relation).repair == nullptr)
            return {};
        if (guard.detail != nullptr)
            return repair_could_fail(guard.relation);
        return {"inner_view_stale", "the view is built on another view, whose tables have changed",
                "refresh both views, the inner one first"};
    }
    pg_unreachable();
}

} // namespace

Reason check_guards(const List *guards, const Execution &execution) {
    for (const List *guard : each<List>(guards))
        if (Reason reason = check(read_guard(guard), execution))
            return reason;
    return {};
}

} // namespace mvrewrite
