#include "refresh/schedule.h"

#include "catalog/enrolment.h"
#include "catalog/installation.h"
#include "catalog/options.h"
#include "pg/catalog_row.h"
#include "pg/list.h"
#include "refresh/attempts.h"
#include "refresh/refresh_view.h"

extern "C" {
#include "access/xact.h"
#include "pgstat.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

struct Scheduled {
    Oid view;
    int64 period; // microseconds

    TimestampTz due() const {
        std::optional<LastAttempt> last = last_attempt(view);
        return last ? last->started + period : DT_NOBEGIN;
    }
};

int64 microseconds(const Interval &interval) {
    constexpr double century = 100.0 * DAYS_PER_YEAR * USECS_PER_DAY;
    constexpr double shortest = 10'000; // each round starts a process
    double days = interval.day + static_cast<double>(interval.month) * DAYS_PER_MONTH;
    return static_cast<int64>(
        std::clamp(days * USECS_PER_DAY + static_cast<double>(interval.time), shortest, century));
}

void add_after_its_sources(Oid view, FlatSet<Oid> &seen, Vector<Scheduled> &schedule) {
    check_stack_depth();
    if (!seen.insert(view).second)
        return;
    for (Oid source : each_oid(tables_of(view)))
        if (get_rel_relkind(source) == RELKIND_MATVIEW)
            add_after_its_sources(source, seen, schedule);
    std::optional<EnrolmentOptions> options = stored_options(view);
    if (options && options->enabled && options->refresh_every)
        schedule.push_back({view, microseconds(*options->refresh_every)});
}

void in_transaction(FunctionRef<void()> work) {
    MemoryContext caller = CurrentMemoryContext;
    SetCurrentStatementStartTimestamp();
    StartTransactionCommand();
    PushActiveSnapshot(GetTransactionSnapshot());
    work();
    PopActiveSnapshot();
    CommitTransactionCommand();
    MemoryContextSwitchTo(caller);
}

// The message of the error that the refresh raised, which is logged too; null if it succeeded.
const char *try_refresh(Oid view) {
    MemoryContext caller = CurrentMemoryContext;
    const char *volatile message = nullptr;
    PG_TRY();
    {
        in_transaction([&] {
            if (get_rel_relkind(view) != RELKIND_MATVIEW)
                return;
            pgstat_report_activity(STATE_RUNNING, psprintf("refreshing %s", qualified_name(view)));
            refresh_view(view);
        });
    }
    PG_CATCH();
    {
        HOLD_INTERRUPTS();
        MemoryContextSwitchTo(caller);
        message = CopyErrorData()->message;
        EmitErrorReport();
        AbortOutOfAnyTransaction();
        FlushErrorState();
        MemoryContextSwitchTo(caller);
        RESUME_INTERRUPTS();
    }
    PG_END_TRY();
    return message;
}

} // namespace

TimestampTz refresh_due_views() {
    Vector<Scheduled> schedule;
    in_transaction([&] {
        FlatSet<Oid> seen;
        if (OidIsValid(extension_oid()))
            for (Oid view : each_oid(views_with_options()))
                add_after_its_sources(view, seen, schedule);
    });
    TimestampTz next = DT_NOEND;
    for (const Scheduled &entry : schedule) {
        if (TimestampTz now = GetCurrentTimestamp(); entry.due() <= now)
            record_attempt(entry.view, now, try_refresh(entry.view));
        next = std::min(next, entry.due());
    }
    return next;
}

} // namespace mvrewrite
