#include "refresh/ddl.h"

#include "catalog/enrolment.h"
#include "catalog/installation.h"
#include "catalog/options.h"
#include "pg/catalog_row.h"
#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/own_writes.h"
#include "readiness/triggers.h"
#include "refresh/commands.h"
#include "refresh/own_objects.h"
#include "refresh/protocol.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_trigger.h"
#include "commands/extension.h"
}

namespace mvrewrite {
namespace {

// By the current command. They can be withdrawn only once it has finished deleting.
List *dropped_views = NIL;

Oid find(const RangeVar *name) {
    return RangeVarGetRelid(name, NoLock, true);
}

// Under the tree that its triggers carry, which is the one that existing records have.
void mark_leaves(Oid table, ColumnMask columns) {
    for (const auto &[leaf, member] : family_of(table).members) {
        Relation relation = member.is_leaf() && !member.is_temporary
                                ? try_relation_open(leaf, AccessShareLock)
                                : nullptr;
        if (relation == nullptr)
            continue;
        if (Oid tree = tracked_tree(relation); OidIsValid(tree))
            note_write(tree, leaf, columns);
        relation_close(relation, NoLock);
    }
}

// It is locked now anyway, so its triggers cost no writer any waiting.
void follow_hierarchy(Oid child, const List *parents) {
    if (is_wanted(child)) {
        track_family(child, Patience::None);
        release_relations(lappend_oid(NIL, child)); // another may drop the last view meanwhile
    }
    List *tables = lcons_oid(child, list_copy(parents));
    for (Oid table : each_oid(tables))
        for (Oid ancestor : each_oid(with_ancestors(table)))
            if (ancestor == child || !views_on(ancestor).empty())
                capture_family(ancestor, Patience::None);
}

// If it is detached again, nothing else will tell of the writes that came through the new parent.
void after_attach(Oid child) {
    mark_leaves(child, all_columns);
    follow_hierarchy(child, NIL);
}

void after_detach(Oid child, Oid parent) {
    follow_hierarchy(child, lappend_oid(NIL, parent));
    release_relations(lappend_oid(lappend_oid(NIL, child), parent));
}

// They may be tracked for the sake of this descendant alone.
List *ancestors_without_views(Oid relation) {
    List *ancestors = NIL;
    for (Oid ancestor : each_oid(list_delete_first(with_ancestors(relation))))
        if (views_on(ancestor).empty() && has_tracking_triggers(ancestor))
            ancestors = lappend_oid(ancestors, ancestor);
    return ancestors;
}

bool switches_our_triggers(const AlterTableCmd *command) {
    switch (command->subtype) {
    case AT_EnableTrigAll:
    case AT_DisableTrigAll:
        return true;
    case AT_EnableTrig:
    case AT_EnableAlwaysTrig:
    case AT_EnableReplicaTrig:
    case AT_DisableTrig:
        return strstr(command->name, "mvrewrite_") != nullptr;
    default:
        return false;
    }
}

void after_alter_table(const AlterTableStmt *statement) {
    Oid table = find(statement->relation);
    if (!OidIsValid(table) || get_rel_relkind(table) == RELKIND_PARTITIONED_INDEX)
        return;
    for (auto *command : each<AlterTableCmd>(statement->cmds)) {
        auto partition = [&] { return find(castNode(PartitionCmd, command->def)->name); };
        if (command->subtype == AT_AttachPartition)
            after_attach(partition());
        else if (command->subtype == AT_AddInherit)
            after_attach(table);
        else if (command->subtype == AT_DetachPartition ||
                 command->subtype == AT_DetachPartitionFinalize)
            after_detach(partition(), table);
        else if (command->subtype == AT_DropInherit)
            after_detach(table, find(castNode(RangeVar, command->def)));
        else if (switches_our_triggers(command)) // our commit is seen before its invalidations
            mark_leaves(table, triggers_changed);
    }
}

bool has_other_internal_trigger(Oid table) {
    return any_of(family_of(table).members, [](const auto &member) {
        bool found = false;
        for_each_trigger(member.first, [&](HeapTuple tuple) {
            const auto &trigger = form_of<FormData_pg_trigger>(tuple);
            found |= trigger.tgisinternal && OidIsValid(trigger.tgconstraint);
        });
        return found && member.second.is_inside;
    });
}

} // namespace

void before_ddl(const Node *statement) {
    guard_own_objects(statement);
    if (OidIsValid(extension_oid()))
        prepare_extension_drop(statement);
}

void after_ddl(const Node *statement) {
    CommandCounterIncrement();
    check_own_objects();
    if (!OidIsValid(extension_oid()))
        return;
    List *views = std::exchange(dropped_views, NIL);
    for (Oid view : each_oid(views))
        if (!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(view))) // the drop may have been undone
            withdraw(view);
    list_free(views);

    if (IsA(statement, RefreshMatViewStmt)) {
        after_refresh(reinterpret_cast<const RefreshMatViewStmt *>(statement));
    } else if (IsA(statement, AlterTableStmt)) {
        after_alter_table(reinterpret_cast<const AlterTableStmt *>(statement));
    } else if (IsA(statement, CreateStmt) || IsA(statement, CreateForeignTableStmt)) {
        const auto *create = reinterpret_cast<const CreateStmt *>(statement);
        if (Oid child = create->inhRelations != NIL ? find(create->relation) : InvalidOid;
            OidIsValid(child))
            follow_hierarchy(child, NIL);
    }
}

void before_drop(Oid relation) {
    if (get_rel_relkind(relation) != RELKIND_MATVIEW)
        return release_relations(ancestors_without_views(relation));
    release_relations(families_of(tables_of(relation)));
    in_context(TopMemoryContext, [&] { dropped_views = lappend_oid(dropped_views, relation); });
}

void before_extension_drop(Oid extension) {
    if (extension == get_extension_oid(extension_name, true))
        for (Oid view : each_oid(views_with_options()))
            store_options(view, std::nullopt);
}

AlterTableStmt *spare_our_triggers(const AlterTableStmt *statement) {
    auto switches_all = [](const AlterTableCmd *command) {
        return command->subtype == AT_EnableTrigAll || command->subtype == AT_DisableTrigAll;
    };
    if (!any_of(each<AlterTableCmd>(statement->cmds), switches_all) || superuser() ||
        has_other_internal_trigger(find(statement->relation)))
        return nullptr;
    AlterTableStmt *changed = deep_copy(statement);
    for (auto *command : each<AlterTableCmd>(changed->cmds))
        if (switches_all(command))
            command->subtype =
                command->subtype == AT_EnableTrigAll ? AT_EnableTrigUser : AT_DisableTrigUser;
    return changed;
}

} // namespace mvrewrite
