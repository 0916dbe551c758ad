#include "readiness/triggers.h"

#include "catalog/storage.h"
#include "pg/catalog_row.h"
#include "pg/list.h"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

// Triggers fire in order of name, and the server appends the OID to an internal one's.
constexpr const char *trigger_name = "!mvrewrite_track";
constexpr int16 row_events = TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;

void for_each_own_trigger(Oid relation, Oid function, FunctionRef<void(HeapTuple)> visit) {
    for_each_trigger(relation, [&](HeapTuple tuple) {
        const auto &trigger = form_of<FormData_pg_trigger>(tuple);
        if (trigger.tgisinternal && trigger.tgfoid == function)
            visit(tuple);
    });
}

Oid tree_in(const char *argument) {
    Oid tree = 0;
    for (; *argument != '\0'; argument++)
        tree = tree * 10 + (*argument - '0');
    return tree;
}

void create_tracking_trigger(Oid relation, Oid tree, bool for_each_row, int16 events) {
    CreateTrigStmt *statement = makeNode(CreateTrigStmt);
    statement->trigname = pstrdup(trigger_name);
    statement->args = list_of(makeString(psprintf("%u", tree)));
    statement->row = for_each_row;
    statement->timing = for_each_row ? TRIGGER_TYPE_AFTER : TRIGGER_TYPE_BEFORE;
    statement->events = events;
    create_internal_trigger(relation, tracking_function(), statement,
                            for_each_row ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ALWAYS);
}

} // namespace

void for_each_trigger(Oid relation, FunctionRef<void(HeapTuple)> visit) {
    for_each_catalog_row(TriggerRelationId, TriggerRelidNameIndexId, Anum_pg_trigger_tgrelid,
                         relation, visit);
}

bool has_own_trigger(Oid relation, Oid function) {
    bool any = false;
    for_each_own_trigger(relation, function, [&](HeapTuple) { any = true; });
    return any;
}

Oid tracking_function() {
    static Oid extension = InvalidOid;
    if (!OidIsValid(last_tracking_function) || extension != extension_oid()) {
        last_tracking_function = extension_function("track_write");
        extension = extension_oid();
    }
    return last_tracking_function;
}

void create_internal_trigger(Oid relation, Oid function, CreateTrigStmt *statement, char fires) {
    ObjectAddress trigger =
        CreateTriggerFiringOn(statement, nullptr, relation, InvalidOid, InvalidOid, InvalidOid,
                              function, InvalidOid, nullptr, true, false, fires);
    ObjectAddress extension = {ExtensionRelationId, extension_oid(), 0};
    recordDependencyOn(&trigger, &extension, DEPENDENCY_AUTO);
    CommandCounterIncrement();
}

// The server's own way takes AccessExclusiveLock. A statement that is under way has its own copy of
// the triggers, and it does no harm that they still fire. For a cascade, see lost_its_triggers().
void drop_internal_triggers(Oid relation, Oid function) {
    if (!has_own_trigger(relation, function))
        return;
    LockRelationOid(relation, lock_to_drop_triggers);
    Relation catalog = table_open(TriggerRelationId, RowExclusiveLock);
    for_each_own_trigger(relation, function, [&](HeapTuple tuple) {
        deleteDependencyRecordsFor(TriggerRelationId, form_of<FormData_pg_trigger>(tuple).oid,
                                   false);
        CatalogTupleDelete(catalog, &tuple->t_self);
        CacheInvalidateRelcacheByRelid(relation);
    });
    table_close(catalog, RowExclusiveLock);
    CommandCounterIncrement();
}

void create_tracking_triggers(Oid relation, char kind, Oid tree) {
    drop_tracking_triggers(relation);
    int16 truncate = kind == RELKIND_FOREIGN_TABLE ? 0 : TRIGGER_TYPE_TRUNCATE;
    create_tracking_trigger(relation, tree, false, static_cast<int16>(row_events | truncate));
    if (kind == RELKIND_RELATION)
        create_tracking_trigger(relation, tree, true, row_events);
}

void drop_tracking_triggers(Oid relation) {
    drop_internal_triggers(relation, tracking_function());
}

bool has_tracking_triggers(Oid relation) {
    return has_own_trigger(relation, tracking_function());
}

uint64 tracking_triggers_hash(Oid relation, char kind, Oid tree) {
    uint64 hash = 0;
    int sound = 0;
    for_each_own_trigger(relation, tracking_function(), [&](HeapTuple tuple) {
        const auto &trigger = form_of<FormData_pg_trigger>(tuple);
        char fires =
            TRIGGER_FOR_ROW(trigger.tgtype) ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ALWAYS;
        Datum arguments = catalog_value(TriggerRelationId, tuple, Anum_pg_trigger_tgargs);
        if (trigger.tgenabled == fires && tree_in(TextDatumGetCString(arguments)) == tree)
            sound++;
        hash += hash_combine64(murmurhash32(trigger.oid),
                               murmurhash32(HeapTupleHeaderGetRawXmin(tuple->t_data)));
    });
    return sound == (kind == RELKIND_RELATION ? 2 : 1) ? hash | 1 : 0;
}

[[gnu::hot]] Oid tracked_tree(Relation relation) {
    if (const TriggerDesc *triggers = relation->trigdesc)
        for (const Trigger &trigger : triggers_in(*triggers))
            if (is_tracking(trigger))
                return tree_in(trigger.tgargs[0]);
    return InvalidOid;
}

} // namespace mvrewrite
