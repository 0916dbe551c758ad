// A launcher, connected to no database, starts a worker in each database whose turn has come. A
// worker does one round and exits, so that it never stands in the way of DROP DATABASE.
#include "refresh/worker.h"

#include "pg/catalog_row.h"
#include "refresh/attempts.h"
#include "refresh/schedule.h"
#include "stats/shared_table.h"

extern "C" {
#include "access/heapam.h"
#include "access/table.h"
#include "catalog/pg_database.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/latch.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

constexpr int most_workers = 3;
// How soon a new database is noticed, and a worker that failed or found no slot is started again.
constexpr int64 retry_delay = 10 * USECS_PER_SEC;
// A schedule can also come without a wake-up call, by COMMIT PREPARED.
constexpr int64 longest_absence = 10 * USECS_PER_MINUTE;

// A database that is not listed is due. The launcher itself is listed under InvalidOid.
struct Turn {
    TimestampTz due;
    bool woken; // since the worker started, which may have read the schedule too early
    Latch *latch;
};

constinit SharedTable<Oid, Turn> turns("mvrewrite refresh turns", 4096);

BackgroundWorker describe_worker(const char *type, const char *function) {
    BackgroundWorker worker{};
    worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
    worker.bgw_start_time = BgWorkerStart_RecoveryFinished;
    worker.bgw_restart_time = BGW_NEVER_RESTART;
    strlcpy(worker.bgw_name, type, BGW_MAXLEN);
    strlcpy(worker.bgw_type, type, BGW_MAXLEN);
    strlcpy(worker.bgw_library_name, "mvrewrite", sizeof(worker.bgw_library_name));
    strlcpy(worker.bgw_function_name, function, BGW_MAXLEN);
    return worker;
}

void start_process(Oid database) {
    pqsignal(SIGHUP, SignalHandlerForConfigReload);
    pqsignal(SIGTERM, die);
    BackgroundWorkerUnblockSignals();
    BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, 0);
}

TimestampTz due_time(Oid database) {
    TimestampTz due = DT_NOBEGIN;
    turns.find(database, [&](const Turn &turn) { due = turn.woken ? DT_NOBEGIN : turn.due; });
    return due;
}

FlatSet<std::pair<TimestampTz, Oid>> databases_by_turn() {
    FlatSet<std::pair<TimestampTz, Oid>> databases;
    StartTransactionCommand();
    Relation catalog = table_open(DatabaseRelationId, AccessShareLock);
    TableScanDesc scan = table_beginscan_catalog(catalog, 0, nullptr);
    while (HeapTuple tuple = heap_getnext(scan, ForwardScanDirection)) {
        const auto &database = form_of<FormData_pg_database>(tuple);
        if (database.datallowconn && !database.datistemplate &&
            database.datconnlimit != DATCONNLIMIT_INVALID_DB)
            databases.emplace(due_time(database.oid), database.oid);
    }
    table_endscan(scan);
    table_close(catalog, AccessShareLock);
    CommitTransactionCommand();
    MemoryContextSwitchTo(TopMemoryContext);
    return databases;
}

class Launcher {
public:
    // Returns when to look again, unless a worker exits or a schedule changes before.
    TimestampTz launch_due_workers() {
        forget_finished_workers();
        TimestampTz now = GetCurrentTimestamp();
        TimestampTz next = now + retry_delay;
        for (auto [due, database] : databases_by_turn()) {
            if (running_.contains(database))
                continue;
            if (due > now)
                next = std::min(next, due);
            else if (running_.size() < most_workers)
                launch(database, now);
        }
        return next;
    }

private:
    void forget_finished_workers() {
        for (auto worker = running_.begin(); worker != running_.end();) {
            pid_t pid = 0;
            if (GetBackgroundWorkerPid(worker->second, &pid) != BGWH_STOPPED) {
                ++worker;
                continue;
            }
            pfree(worker->second);
            worker = running_.erase(worker);
        }
    }

    void launch(Oid database, TimestampTz now) {
        turns.write(database, [&](Turn &turn) { turn = {now + retry_delay, false, nullptr}; });
        BackgroundWorker worker =
            describe_worker("mvrewrite refresher", "mvrewrite_refresher_main");
        worker.bgw_main_arg = ObjectIdGetDatum(database);
        worker.bgw_notify_pid = MyProcPid;
        BackgroundWorkerHandle *handle = nullptr;
        if (RegisterDynamicBackgroundWorker(&worker, &handle))
            running_.emplace(database, handle);
        else
            ereport(LOG, errmsg("no background worker slot is free to refresh materialized views"),
                    errhint("You might need to increase max_worker_processes."));
    }

    FlatMap<Oid, BackgroundWorkerHandle *> running_;
};

bool waking = false;

void wake_launcher(XactEvent event, void *) {
    if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT)
        return;
    if (!std::exchange(waking, false) || event == XACT_EVENT_ABORT)
        return;
    turns.write(MyDatabaseId, [](Turn &turn) { turn.woken = true; });
    turns.find(InvalidOid, [](const Turn &launcher) { SetLatch(launcher.latch); });
}

} // namespace

void install_worker() {
    if (!process_shared_preload_libraries_in_progress)
        return;
    reserve_at_startup<turns>();
    reserve_attempts();
    BackgroundWorker launcher = describe_worker("mvrewrite launcher", "mvrewrite_launcher_main");
    launcher.bgw_restart_time = 5;
    RegisterBackgroundWorker(&launcher);
}

void wake_worker_at_commit() {
    if (!turns.attached())
        ereport(WARNING, errmsg("no worker will refresh the view"),
                errhint("Add mvrewrite to shared_preload_libraries and restart the server."));
    static bool is_registered = false; // not before it is needed: every transaction pays for it
    if (!std::exchange(is_registered, true))
        RegisterXactCallback(wake_launcher, nullptr);
    waking = true;
}

} // namespace mvrewrite

#pragma GCC visibility push(default)
extern "C" {
void mvrewrite_launcher_main(Datum);
void mvrewrite_refresher_main(Datum database);
}
#pragma GCC visibility pop

void mvrewrite_launcher_main(Datum) {
    using namespace mvrewrite;
    start_process(InvalidOid);
    MemoryContextSwitchTo(TopMemoryContext);
    Launcher launcher;
    for (;;) {
        ResetLatch(MyLatch);
        CHECK_FOR_INTERRUPTS();
        if (ConfigReloadPending) {
            ConfigReloadPending = false;
            ProcessConfigFile(PGC_SIGHUP);
        }
        SetCurrentStatementStartTimestamp();
        turns.write(InvalidOid, [](Turn &own) { own.latch = MyLatch; });
        TimestampTz next = launcher.launch_due_workers();
        WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
                  TimestampDifferenceMilliseconds(GetCurrentTimestamp(), next), PG_WAIT_EXTENSION);
    }
}

void mvrewrite_refresher_main(Datum database) {
    using namespace mvrewrite;
    start_process(DatumGetObjectId(database));
    // A full refresh that waits for its lock makes the view's direct readers wait too.
    for (auto [name, value] :
         {std::pair("default_transaction_isolation", "read committed"),
          std::pair("default_transaction_read_only", "off"), std::pair("lock_timeout", "5s")})
        SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
    MemoryContextSwitchTo(TopMemoryContext);
    TimestampTz next = refresh_due_views();
    turns.write(MyDatabaseId, [&](Turn &turn) {
        turn.due = std::min(next, GetCurrentTimestamp() + longest_absence);
    });
}
