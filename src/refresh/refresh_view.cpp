#include "refresh/refresh_view.h"

#include "catalog/installation.h"
#include "config/settings.h"
#include "expr/recorded_settings.h"
#include "pg/catalog_row.h"
#include "pg/refresh_command.h"
#include "readiness/live/advice.h"
#include "readiness/live/log_cap.h"
#include "refresh/commands.h"
#include "refresh/fold.h"
#include "refresh/protocol.h"
#include "refresh/stored_values.h"
#include "refresh/worker.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/tablecmds.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

const char *kind_of(Oid relation, char kind) {
    if (is_store(relation))
        return "mvrewrite's tracking data";
    if (kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE)
        return "a table";
    return kind == RELKIND_VIEW ? "a plain view" : "another kind of relation";
}

// Returns the owner.
Oid check_ownership(Oid view) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, view);
    if (!row)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
                errmsg("relation with OID %u does not exist", view));
    if (row->relkind != RELKIND_MATVIEW || is_store(view))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a materialized view", NameStr(row->relname)),
                errdetail("It is %s.", kind_of(view, row->relkind)));
    if (!has_privs_of_role(GetUserId(), row->relowner))
        aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_MATVIEW, NameStr(row->relname));
    return row->relowner;
}

// Keeps other refreshes out, and lets readers in. Returns the owner.
Oid lock_own_view(Oid view, const char *command) {
    PreventCommandIfReadOnly(command);
    PreventCommandIfParallelMode(command);
    check_ownership(view);
    LockRelationOid(view, ExclusiveLock);
    return check_ownership(view);
}

void refuse(Oid view, const char *wish, const Reason &reason) {
    if (!reason)
        return;
    bool is_privilege = strcmp(reason.code, "owner_lacks_trigger") == 0;
    ereport(ERROR,
            errcode(is_privilege ? ERRCODE_INSUFFICIENT_PRIVILEGE : ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("materialized view \"%s\" cannot %s: %s", get_rel_name(view), wish, reason.text),
            reason.fix ? errhint("%c%s.", pg_toupper(reason.fix[0]), reason.fix + 1) : 0);
}

void check_options(Oid view, const EnrolmentOptions &options) {
    Interval zero = {};
    if (options.refresh_every &&
        DatumGetBool(DirectFunctionCall2(interval_le, PointerGetDatum(&*options.refresh_every),
                                         PointerGetDatum(&zero))))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("refresh_every must be positive"));
    if (options.live)
        refuse(view, "be live", why_not_live(view));
}

Verdict latest_verdict(Oid view) {
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    Verdict verdict = assess_view(view, latest, 0);
    UnregisterSnapshot(latest);
    return verdict;
}

bool is_exact(const Verdict &verdict) {
    return verdict.readiness == Readiness::Ready && verdict.repair == nullptr;
}

// A view keeps the time zone and the other settings of its last refresh.
void with_last_settings(Oid view, FunctionRef<void()> work) {
    int level = NewGUCNestLevel();
    const RefreshRecord *last = find_record(view, nullptr);
    if (last != nullptr && last->fill != Fill::None)
        apply_settings(last->setting_values, last->settings);
    work();
    AtEOXact_GUC(false, level);
}

// With the restrictions of REFRESH. An error leaves the user to the server's recovery.
void as_owner(Oid owner, FunctionRef<void()> work) {
    Oid user = InvalidOid;
    int context = 0;
    GetUserIdAndSecContext(&user, &context);
    SetUserIdAndSecContext(owner, context | SECURITY_RESTRICTED_OPERATION);
    int level = NewGUCNestLevel();
    restrict_search_path();
    without_rewriting(work);
    AtEOXact_GUC(false, level);
    SetUserIdAndSecContext(user, context);
}

// Null if the view needs a full refresh.
const char *fold(Oid view, Oid owner) {
    if (IsolationUsesXactSnapshot() || latest_verdict(view).repair == nullptr)
        return nullptr;
    Relation opened = relation_open(view, NoLock);
    CheckTableNotInUse(opened, "mvrewrite.refresh()");
    relation_close(opened, NoLock);

    await_unlogged_writes(view);
    Refresh refresh(lock_inputs(view));
    Verdict verdict = assess_view(view, GetActiveSnapshot(), 0);
    if (verdict.repair == nullptr || refresh.record().fill != Fill::Exact) {
        refresh.abandon();
        return nullptr;
    }
    refresh.record().view = view;
    inherit_stored_values(refresh.record(), *find_record(view, nullptr));
    const char *outcome = nullptr;
    as_owner(owner, [&] {
        outcome = fold_into_view(view, verdict.repair,
                                 [&](TupleTableSlot *row) { include_row(refresh.record(), row); });
    });
    refresh.finish_fold(view, Patience::Brief);
    return outcome;
}

} // namespace

void enable_view(Oid view, const EnrolmentOptions &options) {
    lock_own_view(view, "mvrewrite.enable()");
    refuse(view, "answer queries", lock_inputs(view).refusal);
    check_options(view, options);
    store_options(view, options);
    bool exact = is_exact(latest_verdict(view));
    if (exact) {
        apply_options(*find_record(view, nullptr));
        // As a live view, it may now have batches that lack its columns.
        exact = is_exact(latest_verdict(view));
    }
    if (!exact)
        with_last_settings(view, [&] { refresh_fully(view, true); });
    if (options.live)
        advise_on_live_view(view);
    if (options.refresh_every)
        wake_worker_at_commit();
}

void disable_view(Oid view) {
    lock_own_view(view, "mvrewrite.disable()");
    store_options(view, EnrolmentOptions{.enabled = false, .refresh_every = std::nullopt});
    withdraw(view);
}

const char *refresh_view(Oid view) {
    Oid owner = lock_own_view(view, "mvrewrite.refresh()");
    const char *outcome = is_exact(latest_verdict(view)) ? "nothing to do" : nullptr;
    with_last_settings(view, [&] {
        if (outcome == nullptr)
            outcome = fold(view, owner);
        if (outcome == nullptr) {
            refresh_fully(view, false);
            outcome = "refreshed in full";
        }
    });
    return outcome;
}

void restore_options(const SecLabelStmt *statement) {
    if (statement->objtype != OBJECT_MATVIEW)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("only materialized views can have an mvrewrite label"));
    Oid view =
        RangeVarGetRelid(makeRangeVarFromNameList(as<List>(statement->object)), NoLock, false);
    lock_own_view(view, "SECURITY LABEL");
    std::optional<EnrolmentOptions> options;
    if (statement->label != nullptr)
        options = parse_options(statement->label);
    store_options(view, options);
    if (!OidIsValid(extension_oid())) // as in pg_upgrade, which carries the records over
        return;
    if (options && !options->enabled)
        withdraw(view);
    else if (options || find_record(view, nullptr) != nullptr)
        enrol_unfilled(view, Patience::Brief);
    if (options && options->refresh_every)
        wake_worker_at_commit();
}

} // namespace mvrewrite
