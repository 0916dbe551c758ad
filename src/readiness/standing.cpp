#include "readiness/standing.h"

#include "catalog/storage.h"
#include "catalog/view_inputs.h"
#include "pg/catalog_row.h"
#include "readiness/family.h"

namespace mvrewrite {
namespace {

OidCache<Standing> standings;

const char *copy_of(const char *text) {
    return text != nullptr ? pstrdup(text) : nullptr;
}

Reason find_obstacle(const RefreshRecord &refresh, const ViewInputs &inputs, const char *fix) {
    const auto *view = cached_row<FormData_pg_class>(RELOID, refresh.view);
    if (inputs.refusal)
        return {inputs.refusal.code, copy_of(inputs.refusal.text), copy_of(inputs.refusal.fix)};
    if (!view || !view->relispopulated)
        return {"unpopulated", "the view is not populated", fix};
    if (refresh.fill == Fill::None)
        return {"untracked_refresh", "the view's last refresh was not tracked", fix};
    if (refresh.fill == Fill::RowSecurity)
        return {"row_security", "row security applied to the view's last refresh", fix};
    if (view->relfilenode != refresh.filenode)
        return {"rewritten", "the view's storage was replaced since its last refresh", fix};
    if (inputs.definition != refresh.definition)
        return {"definition_changed",
                "a function, type or other object that the view rests on has changed since its "
                "last refresh",
                fix};
    return {};
}

class Comparison {
public:
    Comparison(const RefreshRecord &refresh, Standing &standing)
        : refresh_(refresh), standing_(standing) {}

    void compare(const NamedTable &named);

private:
    bool is_unchanged(const Member &member, const Leaf *recorded);
    void report(Reason &first, const char *code, const char *text) const {
        if (!first)
            first = {code, text, standing_.refresh_command};
    }

    const RefreshRecord &refresh_;
    Standing &standing_;
};

bool Comparison::is_unchanged(const Member &member, const Leaf *recorded) {
    auto name = [&] { return qualified_name(member.relation); };
    const char *change = nullptr;
    if (recorded == nullptr)
        change = "was added";
    else if (member.is_detaching || member.ancestry != recorded->ancestry)
        change = "was attached or detached";
    else if (!OidIsValid(recorded->filenode))
        change = "was written during or";
    else if (member.filenode != recorded->filenode)
        change = member.kind == RELKIND_MATVIEW ? "was refreshed" : "was truncated or rewritten";
    if (change != nullptr && !standing_.changed)
        report(standing_.changed, "stale",
               psprintf("%s %s since the view's last refresh", name(), change));
    if (standing_.doubt)
        return change == nullptr;
    if (member.untrackable != nullptr)
        standing_.doubt = {
            "untrackable_relation",
            psprintf("%s is %s, so its changes cannot all be tracked", name(), member.untrackable),
            "keep the rows in a logged heap table, or set mvrewrite.trust_unknown"};
    else if (change == nullptr && (member.triggers == 0 || member.triggers != recorded->triggers))
        report(standing_.doubt, "tracking_interrupted",
               psprintf("writes to %s have not been tracked all the time since the view's last "
                        "refresh",
                        name()));
    return change == nullptr;
}

void Comparison::compare(const NamedTable &named) {
    const Family &family = family_of(named.table);
    standing_.watch.add_all(family.watch);
    PartitionChanges changes = {named.table, NIL, false};
    std::ptrdiff_t still_there = 0;
    for (const auto &[relation, member] : family.members) {
        if (!member.is_leaf() || (!named.with_children && relation != named.table))
            continue;
        auto entries = refresh_.entries_for(relation);
        auto recorded = std::ranges::find(entries, named.table, &Leaf::table);
        still_there += recorded != entries.end() ? 1 : 0;
        if (!is_unchanged(member, recorded != entries.end() ? &*recorded : nullptr))
            changes.added = lappend_oid(changes.added, relation);
        if (member.is_detaching) // whether a query reads it depends on the snapshot
            standing_.partitions.reset();
    }
    const char *name = qualified_name(named.table);
    changes.dropped = still_there < std::ranges::count(refresh_.leaves, named.table, &Leaf::table);
    if (changes.dropped)
        report(standing_.changed, "stale",
               psprintf("%s has lost a partition or child since the view's last refresh", name));
    report(standing_.written[named.table], "stale",
           psprintf("%s has changed since the view's last refresh", name));

    if (changes.added == NIL && !changes.dropped)
        return;
    if (standing_.partitions && get_rel_relkind(named.table) == RELKIND_PARTITIONED_TABLE)
        standing_.partitions->push_back(changes);
    else
        standing_.partitions.reset();
}

} // namespace

Standing *cached_standing(Oid view) {
    Standing *standing = standings.find(view);
    return standing != nullptr && standing->watch.holds() ? standing : nullptr;
}

Standing &standing_of(const RefreshRecord &refresh) {
    Standing *cached = cached_standing(refresh.view);
    if (cached != nullptr && cached->serial == refresh.serial)
        return *cached;
    MemoryContext caller = CurrentMemoryContext;
    return *standings.build(refresh.view, [&](Standing &standing) {
        standing.serial = refresh.serial;
        standing.watch.add(store_oid(Store::States));
        ViewInputs inputs =
            in_context(caller, [&] { return inputs_of_view(refresh.view, standing.watch); });
        standing.refresh_command = refresh_command(refresh.view);
        standing.obstacle = find_obstacle(refresh, inputs, standing.refresh_command);
        if (standing.obstacle)
            return;
        standing.partitions.emplace();
        for (const NamedTable &named : inputs.tables)
            Comparison(refresh, standing).compare(named);
        if (refresh.fill == Fill::Overtaken) {
            standing.changed = {"stale", "the view's tables were written during its last refresh",
                                standing.refresh_command};
            standing.partitions.reset();
        }
    });
}

const char *refresh_command(Oid view) {
    return psprintf("REFRESH MATERIALIZED VIEW %s", qualified_name(view));
}

} // namespace mvrewrite
