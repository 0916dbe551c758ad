#include "refresh/commands.h"

#include "catalog/installation.h"
#include "config/settings.h"
#include "pg/catalog_row.h"
#include "pg/cleanup.h"
#include "pg/refresh_command.h"
#include "readiness/live/log_cap.h"
#include "readiness/standing.h"
#include "refresh/protocol.h"

extern "C" {
#include "access/xact.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
}

namespace mvrewrite {
namespace {

Oid view_in_refresh = InvalidOid;
Oid view_to_enrol = InvalidOid;

// Sets the variable while `work` runs.
void with_value(Oid &variable, Oid value, FunctionRef<void()> work) {
    Oid outer = std::exchange(variable, value);
    with_cleanup(work, [&] { variable = outer; });
}

} // namespace

void create_tracked(const CreateTableAsStmt *statement, FunctionRef<void()> run) {
    const RangeVar *name = statement->into->rel;
    auto find_view = [&] {
        return get_relname_relid(name->relname, RangeVarGetCreationNamespace(name));
    };
    if (!settings.auto_enable || OidIsValid(find_view()))
        return without_rewriting(run);

    if (statement->into->skipData) {
        run();
        CommandCounterIncrement();
        if (Oid view = find_view(); OidIsValid(view) && !lock_inputs(view).refusal)
            enrol_unfilled(view, Patience::Brief);
        return;
    }
    ViewInputs inputs = inputs_of_query(as<Query>(statement->query));
    if (inputs.refusal)
        return without_rewriting(run);
    Refresh refresh(inputs);
    without_rewriting([&] {
        run();
        CommandCounterIncrement();
        Oid view = find_view();
        if (OidIsValid(view) && !lock_inputs(view).refusal)
            refresh.finish(view, Patience::Brief);
        else
            refresh.abandon();
    });
}

void refresh_tracked(const RefreshMatViewStmt *statement, FunctionRef<void()> run) {
    // Scripts that refresh everything in pg_matviews would empty these.
    if (is_store(RangeVarGetRelid(statement->relation, NoLock, true)))
        return;
    Oid view = lock_for_refresh(statement);
    bool enrols = view == view_to_enrol;
    auto fill = [&] { with_value(view_in_refresh, view, run); };
    without_rewriting([&] {
        if (!enrols && find_record(view, nullptr) == nullptr) {
            fill();
        } else if (statement->skipData) {
            fill();
            CommandCounterIncrement();
            enrol_unfilled(view, Patience::None);
        } else {
            await_unlogged_writes(view);
            Refresh refresh(lock_inputs(view));
            fill();
            refresh.finish(view, enrols ? Patience::Unlimited : Patience::Brief);
        }
    });
    note_view_written(view);
}

void refresh_fully(Oid view, bool enrol) {
    RefreshMatViewStmt *refresh = makeNode(RefreshMatViewStmt);
    refresh->relation =
        makeRangeVar(get_namespace_name(get_rel_namespace(view)), get_rel_name(view), -1);
    PlannedStmt *statement = makeNode(PlannedStmt);
    statement->commandType = CMD_UTILITY;
    statement->utilityStmt = as_node(refresh);
    statement->stmt_location = -1;
    with_value(view_to_enrol, enrol ? view : InvalidOid, [&] {
        ProcessUtility(statement, refresh_command(view), false, PROCESS_UTILITY_QUERY, nullptr,
                       nullptr, None_Receiver, nullptr);
    });
    CommandCounterIncrement();
}

void after_refresh(const RefreshMatViewStmt *statement) {
    Oid view = RangeVarGetRelid(statement->relation, NoLock, true);
    if (is_store(view))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" holds mvrewrite's tracking data and cannot be refreshed",
                       get_rel_name(view)));
    if (!OidIsValid(view) || view == view_in_refresh)
        return;
    note_view_written(view);
    if (find_record(view, nullptr) != nullptr)
        enrol_unfilled(view, Patience::None);
}

} // namespace mvrewrite
