#include "readiness/live/capture_triggers.h"

#include "catalog/enrolment.h"
#include "catalog/storage.h"
#include "pg/catalog_row.h"
#include "pg/list.h"
#include "pg/walk.h"
#include "readiness/family.h"
#include "readiness/own_writes.h"
#include "readiness/triggers.h"

extern "C" {
#include "catalog/pg_partitioned_table.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
}

namespace mvrewrite {
namespace {

constexpr int16 any_write = TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;

struct TriggerKind {
    const char *name;
    int16 type; // pg_trigger.tgtype
    char fires;
};

constexpr std::array<TriggerKind, 4> triggers_when_alone{{
    {"mvrewrite_capture_insert", TRIGGER_TYPE_INSERT, TRIGGER_FIRES_ALWAYS},
    {"mvrewrite_capture_update", TRIGGER_TYPE_UPDATE, TRIGGER_FIRES_ALWAYS},
    {"mvrewrite_capture_delete", TRIGGER_TYPE_DELETE, TRIGGER_FIRES_ALWAYS},
    {"mvrewrite_capture_row", any_write | TRIGGER_TYPE_ROW, TRIGGER_FIRES_ON_REPLICA},
}};
constexpr std::array<TriggerKind, 2> triggers_in_hierarchy{{
    {"mvrewrite_capture_flush", any_write, TRIGGER_FIRES_ALWAYS},
    {"mvrewrite_capture_row", any_write | TRIGGER_TYPE_ROW, TRIGGER_FIRES_ALWAYS},
}};

List *live_views_over(Oid relation) {
    List *views = NIL;
    for (Oid table : each_oid(with_ancestors(relation)))
        for (const Enrolment &enrolment : views_on(table))
            if (enrolment.live)
                views = list_append_unique_oid(views, enrolment.view);
    return views;
}

bool is_logged_leaf(const Member &member) {
    return member.is_leaf() && member.kind == RELKIND_RELATION &&
           live_views_over(member.relation) != NIL;
}

std::span<const TriggerKind> wanted_triggers(Oid relation) {
    const Family &family = family_of(relation);
    auto own = family.members.find(relation);
    if (own == family.members.end() || !own->second.needs_triggers() ||
        !any_of(family.members, [](const auto &entry) { return is_logged_leaf(entry.second); }))
        return {};
    if (family.members.size() == 1)
        return triggers_when_alone;
    return std::span(triggers_in_hierarchy).first(is_logged_leaf(own->second) ? 2 : 1);
}

bool has_triggers(Oid relation, std::span<const TriggerKind> wanted) {
    Oid function = extension_function("capture");
    std::size_t found = 0;
    bool others = false;
    for_each_trigger(relation, [&](HeapTuple tuple) {
        const auto &trigger = form_of<FormData_pg_trigger>(tuple);
        if (trigger.tgfoid != function)
            return;
        found++;
        others |= !any_of(wanted, [&](const TriggerKind &kind) {
            return kind.type == trigger.tgtype && kind.fires == trigger.tgenabled;
        });
    });
    return !others && found == wanted.size();
}

void create_trigger(Oid relation, const TriggerKind &kind) {
    CreateTrigStmt *statement = makeNode(CreateTrigStmt);
    statement->trigname = pstrdup(kind.name);
    statement->row = TRIGGER_FOR_ROW(kind.type);
    statement->timing = TRIGGER_TYPE_AFTER;
    statement->events = static_cast<int16>(kind.type & any_write);
    for (bool is_new : {false, true}) {
        if (statement->events == any_write ||
            statement->events == (is_new ? TRIGGER_TYPE_DELETE : TRIGGER_TYPE_INSERT))
            continue;
        TriggerTransition *rows = makeNode(TriggerTransition);
        rows->name = pstrdup(is_new ? "new_rows" : "old_rows");
        rows->isNew = is_new;
        rows->isTable = true;
        statement->transitionRels = lappend(statement->transitionRels, rows);
    }
    create_internal_trigger(relation, extension_function("capture"), statement, kind.fires);
}

void list_columns(Oid relation, Coverage &coverage) {
    Bitmapset *logged = nullptr;
    for (Oid table : each_oid(with_ancestors(relation)))
        for (const Enrolment &enrolment : views_on(table))
            for (int column : members(enrolment.live ? enrolment.columns : nullptr))
                logged = bms_add_member(
                    logged, column_in(relation, table, static_cast<AttrNumber>(column)));
    for (int column : members(bms_del_member(logged, InvalidAttrNumber)))
        coverage.logged.push_back(static_cast<AttrNumber>(column));
}

void note_users_triggers(Oid relation, Coverage &coverage) {
    for_each_trigger(relation, [&](HeapTuple tuple) {
        const auto &trigger = form_of<FormData_pg_trigger>(tuple);
        coverage.has_users_transition_table |=
            trigger.tgfoid != coverage.function &&
            !(heap_attisnull(tuple, Anum_pg_trigger_tgoldtable, nullptr) &&
              heap_attisnull(tuple, Anum_pg_trigger_tgnewtable, nullptr));
        coverage.hides_updates |= TRIGGER_TYPE_MATCHES(trigger.tgtype, TRIGGER_TYPE_ROW,
                                                       TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_UPDATE);
    });
}

// Then the planner does not foresee that an UPDATE moves rows.
bool has_whole_row_key(Oid relation) {
    const char *keys = cached_text(PARTRELID, relation, Anum_pg_partitioned_table_partexprs);
    return keys != nullptr && any_var(stringToNode(keys), [](const Var *var) {
               return var->varattno == InvalidAttrNumber;
           });
}

struct CachedCoverage : Coverage {
    MemoryContext context;
    Watch watch;
};

void find_coverage(Oid relation, CachedCoverage &coverage) {
    coverage.watch.add(store_oid(Store::Sources));
    const Family &family = family_of(relation);
    coverage.watch.add_all(family.watch);
    coverage.function = extension_function("capture");
    for (Oid view : each_oid(live_views_over(relation)))
        coverage.live_views.push_back(view);
    coverage.complete = !coverage.live_views.empty() && !wanted_triggers(relation).empty() &&
                        all_of(family.members, [](const auto &entry) {
                            const auto &[oid, member] = entry;
                            return (!member.is_leaf() || is_logged_leaf(member)) &&
                                   has_triggers(oid, wanted_triggers(oid));
                        });
    if (!coverage.complete)
        return;
    list_columns(relation, coverage);
    for (const auto &entry : family.members) {
        note_users_triggers(entry.first, coverage);
        coverage.hides_updates |= has_whole_row_key(entry.first);
    }
}

void build_capture(Oid relation, Capture &capture) {
    static OidCache<CachedCoverage> coverages;
    const CachedCoverage &coverage =
        *coverages.get(relation, [&](CachedCoverage &fresh) { find_coverage(relation, fresh); });
    static_cast<Coverage &>(capture) = coverage;
    capture.watch.add_all(coverage.watch);
    capture.relation = relation;
    for (AttrNumber column : capture.logged)
        capture.watched |= column_bit(column);
    for (Oid view : capture.live_views) {
        capture.watch.add(view);
        if (const RefreshRecord *record = find_record(view, nullptr))
            for (const Leaf &leaf : record->entries_for(relation))
                capture.watched |= leaf.columns;
    }
}

OidCache<Capture> captures;

} // namespace

AttrNumber column_in(Oid relative, Oid table, AttrNumber column) {
    if (relative == table || column == InvalidAttrNumber)
        return column;
    const char *name = get_attname(table, column, true);
    return name != nullptr ? get_attnum(relative, name) : InvalidAttrNumber;
}

[[gnu::hot]] Capture &capture_of(Oid relation) {
    return *captures.get(relation, [&](Capture &capture) { build_capture(relation, capture); });
}

[[gnu::hot]] bool is_captured(Oid table) {
    return capture_of(table).complete;
}

List *update_capture(Oid table, FunctionRef<bool(Oid)> lock) {
    // Decide first: each change to a member makes the family be read again.
    struct Change {
        int depth;
        Oid relation;
        std::span<const TriggerKind> wanted;
    };
    Vector<Change> changes;
    List *needless = NIL;
    for (const auto &[relation, member] : family_of(table).members) {
        auto wanted = wanted_triggers(relation);
        if (has_triggers(relation, wanted))
            continue;
        if (wanted.empty())
            needless = lappend_oid(needless, relation);
        // A statement under way would not fire new triggers, yet leave no mark because of them.
        else if (!is_being_written(member.tree))
            changes.push_back({member.depth, relation, wanted});
    }
    std::ranges::sort(changes, {}, &Change::depth); // as writers lock them
    for (auto [depth, relation, wanted] : changes) {
        if (!lock(relation))
            break;
        drop_capturing_triggers(relation);
        for (const TriggerKind &kind : wanted)
            create_trigger(relation, kind);
    }
    return needless;
}

bool has_needless_capture(Oid relation) {
    return !has_triggers(relation, {}) && wanted_triggers(relation).empty();
}

void drop_capturing_triggers(Oid relation) {
    drop_internal_triggers(relation, extension_function("capture"));
}

} // namespace mvrewrite
