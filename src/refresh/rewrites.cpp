#include "refresh/rewrites.h"

#include "catalog/enrolment.h"
#include "pg/catalog_row.h"
#include "pg/cleanup.h"
#include "readiness/family.h"
#include "readiness/record.h"

extern "C" {
#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

bool statement_keeps_rows = false;
FlatMap<Oid, Oid> *old_filenodes = nullptr; // by relation, in this transaction

// These change no value of a column that a view can have read, with or without a rewrite.
constexpr std::array harmless_commands = {
    AT_AddColumn,      AT_DropColumn,     AT_ColumnDefault,      AT_SetNotNull,    AT_DropNotNull,
    AT_AddConstraint,  AT_DropConstraint, AT_ValidateConstraint, AT_SetStatistics, AT_SetStorage,
    AT_SetCompression, AT_SetRelOptions,  AT_ResetRelOptions,    AT_SetTableSpace, AT_ChangeOwner};

bool keeps_rows(const Node *statement) {
    if (!IsA(statement, AlterTableStmt))
        return IsA(statement, VacuumStmt) || IsA(statement, ClusterStmt);
    const List *commands = reinterpret_cast<const AlterTableStmt *>(statement)->cmds;
    return all_of(each<AlterTableCmd>(commands), [](const AlterTableCmd *command) {
        return std::ranges::count(harmless_commands, command->subtype) > 0;
    });
}

Oid filenode_of(Oid relation) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    return row != nullptr ? row->relfilenode : InvalidOid;
}

// If the view is busy it is left to go stale.
void update_record(Oid view) {
    if (find_record(view, nullptr) == nullptr || !ConditionalLockRelationOid(view, ExclusiveLock))
        return;
    const RefreshRecord *last = find_record(view, nullptr);
    if (last == nullptr)
        return;
    auto follow = [](Oid relation, Oid &filenode) {
        auto old = old_filenodes->find(relation);
        if (old != old_filenodes->end() && old->second == filenode)
            filenode = filenode_of(relation);
    };
    RefreshRecord record = *last;
    follow(view, record.filenode);
    for (Leaf &leaf : record.leaves)
        follow(leaf.relation, leaf.filenode);
    store_record(record);
}

void update_records() {
    FlatSet<Oid> views;
    for (auto [relation, filenode] : *old_filenodes) {
        if (filenode_of(relation) == filenode)
            continue;
        views.insert(relation);
        for (Oid table : each_oid(with_ancestors(relation)))
            for (const Enrolment &enrolment : views_on(table))
                views.insert(enrolment.view);
    }
    PushActiveSnapshot(GetLatestSnapshot());
    for (Oid view : views)
        update_record(view);
    PopActiveSnapshot();
}

// VACUUM and CLUSTER commit by themselves, so this cannot wait for the end of the statement.
void transaction_event(XactEvent event, void *) {
    if (old_filenodes != nullptr &&
        (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE))
        update_records();
    old_filenodes = nullptr;
}

} // namespace

void follow_rewrites(const Node *statement, FunctionRef<void()> run) {
    bool outer = std::exchange(statement_keeps_rows, keeps_rows(statement));
    if (outer == statement_keeps_rows)
        run();
    else
        with_cleanup(run, [&] { statement_keeps_rows = outer; });
}

void before_relation_changes(Oid relation) {
    if (!statement_keeps_rows) {
        if (old_filenodes != nullptr)
            old_filenodes->erase(relation);
        return;
    }
    Oid filenode = relation >= FirstNormalObjectId ? filenode_of(relation) : InvalidOid;
    if (!OidIsValid(filenode))
        return;
    static bool is_registered = false; // not before it is needed, since every transaction pays
    if (!std::exchange(is_registered, true))
        RegisterXactCallback(transaction_event, nullptr);
    if (old_filenodes == nullptr)
        old_filenodes = in_context(TopTransactionContext, [] { return make<FlatMap<Oid, Oid>>(); });
    old_filenodes->try_emplace(relation, filenode);
}

} // namespace mvrewrite
