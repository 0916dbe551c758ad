#include "refresh/own_objects.h"

#include "catalog/installation.h"
#include "pg/catalog_row.h"
#include "pg/node.h"
#include "readiness/triggers.h"

extern "C" {
#include "catalog/namespace.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_trigger.h"
}

namespace mvrewrite {
namespace {

// Commands that find something missing already may be about to repair it.
bool was_complete = false;

bool may_hide_objects(const Node *statement) {
    return IsA(statement, RenameStmt) || IsA(statement, AlterObjectSchemaStmt) ||
           IsA(statement, AlterExtensionContentsStmt);
}

[[noreturn]] void refuse() {
    ereport(
        ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg("cannot rename, move or drop an object that extension \"%s\" needs", extension_name),
        errdetail("Writes to the tables of materialized views would go unrecorded."));
}

const List *dropped_objects(const Node *statement, ObjectType type) {
    const auto *drop = reinterpret_cast<const DropStmt *>(statement);
    return IsA(statement, DropStmt) && drop->removeType == type ? drop->objects : NIL;
}

void for_each_own_trigger(FunctionRef<void(const FormData_pg_trigger &)> visit) {
    Oid extension = extension_oid();
    for_each_catalog_row(
        DependRelationId, DependReferenceIndexId, Anum_pg_depend_refclassid, ExtensionRelationId,
        [&](HeapTuple tuple) {
            const auto &link = form_of<FormData_pg_depend>(tuple);
            if (link.refobjid == extension && link.classid == TriggerRelationId)
                for_each_catalog_row(
                    TriggerRelationId, TriggerOidIndexId, Anum_pg_trigger_oid, link.objid,
                    [&](HeapTuple trigger) { visit(form_of<FormData_pg_trigger>(trigger)); });
        });
}

} // namespace

void guard_own_objects(const Node *statement) {
    was_complete = may_hide_objects(statement) && is_installation_complete();
    // The server protects members of an extension, but not their indexes.
    for (List *name : each<List>(dropped_objects(statement, OBJECT_INDEX)))
        if (is_store_index(RangeVarGetRelid(makeRangeVarFromNameList(name), NoLock, true)))
            refuse();
}

void check_own_objects() {
    if (std::exchange(was_complete, false) && !is_installation_complete())
        refuse();
}

// The command itself would lock each tracked table while holding the log, for which their users
// wait.
void prepare_extension_drop(const Node *statement) {
    auto is_ours = [](Node *name) { return strcmp(strVal(name), extension_name) == 0; };
    if (!any_of(each(dropped_objects(statement, OBJECT_EXTENSION)), is_ours) || !superuser())
        return;
    FlatSet<std::pair<Oid, Oid>> triggers;
    for_each_own_trigger([&](const FormData_pg_trigger &trigger) {
        triggers.insert({trigger.tgrelid, trigger.tgfoid});
    });
    for (auto [table, function] : triggers)
        drop_internal_triggers(table, function);
}

} // namespace mvrewrite
