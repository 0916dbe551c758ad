#include "readiness/hidden_triggers.h"

#include "pg/list.h"
#include "readiness/live/row_tap.h"
#include "readiness/triggers.h"

extern "C" {
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "parser/parsetree.h"
}

namespace mvrewrite {
namespace {

TriggerDesc *taken_away = nullptr;
// Stands in for them. A rebuild of the relcache entry frees it, which tells that they are outdated.
TriggerDesc *stand_in = nullptr;

[[gnu::noinline]] TriggerDesc *make_stand_in() {
    return in_context(CacheMemoryContext, [] {
        auto *empty = make<TriggerDesc>();
        empty->triggers = make<Trigger>();
        return empty;
    });
}

// The executor goes by these flags; some alone make it fetch each old row again, or copy each new.
void set_flags(TriggerDesc &triggers) {
    int before_statement = 0;
    int after_statement = 0;
    int after_row = 0;
    for (const Trigger &trigger : triggers_in(triggers)) {
        if (TRIGGER_FOR_AFTER(trigger.tgtype))
            (TRIGGER_FOR_ROW(trigger.tgtype) ? after_row : after_statement) |= trigger.tgtype;
        else if (!TRIGGER_FOR_ROW(trigger.tgtype))
            before_statement |= trigger.tgtype;
    }
    triggers.trig_insert_before_statement = TRIGGER_FOR_INSERT(before_statement);
    triggers.trig_update_before_statement = TRIGGER_FOR_UPDATE(before_statement);
    triggers.trig_delete_before_statement = TRIGGER_FOR_DELETE(before_statement);
    triggers.trig_insert_after_row = TRIGGER_FOR_INSERT(after_row);
    triggers.trig_update_after_row = TRIGGER_FOR_UPDATE(after_row);
    triggers.trig_delete_after_row = TRIGGER_FOR_DELETE(after_row);
    triggers.trig_insert_after_statement = TRIGGER_FOR_INSERT(after_statement);
    triggers.trig_update_after_statement = TRIGGER_FOR_UPDATE(after_statement);
    triggers.trig_delete_after_statement = TRIGGER_FOR_DELETE(after_statement);
}

// Has the relation triggers, and none but those that track it or call `also`?
bool has_only_tracking_triggers(Relation relation, Oid also) {
    // Under the replica role another target of the statement may queue the row trigger, and the
    // server looks it up in this one's copy.
    if (relation->trigdesc == nullptr || SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA)
        return false;
    for (const Trigger &trigger : triggers_in(*relation->trigdesc))
        if (trigger.tgfoid != also && !is_tracking(trigger))
            return false;
    return true;
}

// That spares the executor their copy and set-up.
[[gnu::hot]] void start_without_triggers(Relation target, ExecutorStart_hook_type start,
                                         QueryDesc *query, int flags) {
    if (stand_in == nullptr)
        stand_in = make_stand_in();
    target_without_triggers = target;
    taken_away = std::exchange(target->trigdesc, stand_in);
    PG_TRY();
    { start(query, flags); }
    PG_CATCH();
    {
        restore_triggers();
        PG_RE_THROW();
    }
    PG_END_TRY();
    restore_triggers();
}

} // namespace

[[gnu::hot]] void start_write(ExecutorStart_hook_type start, QueryDesc *query, int flags) {
    const PlannedStmt *statement = query->plannedstmt;
    Index place = castNode(ModifyTable, statement->planTree)->nominalRelation;
    Relation target = RelationIdGetRelation(rt_fetch(place, statement->rtable)->relid);
    const Capture *tapped = nullptr;
    if (may_be_captured(target) && OidIsValid(tracked_tree(target)))
        if (const Capture &capture = capture_of(RelationGetRelid(target));
            can_tap(statement, flags, capture))
            tapped = &capture;

    if (has_only_tracking_triggers(target, tapped != nullptr ? tapped->function : InvalidOid))
        start_without_triggers(target, start, query, flags);
    else
        start(query, flags);
    if (tapped != nullptr)
        tap_rows(query, *tapped);
    RelationClose(target);
}

[[gnu::hot]] void give_triggers_back() {
    Relation target = std::exchange(target_without_triggers, nullptr);
    if (target->trigdesc == stand_in && stand_in->numtriggers == 0) [[likely]] {
        target->trigdesc = taken_away;
    } else {
        FreeTriggerDesc(taken_away);
        stand_in = nullptr;
    }
}

void hide_triggers(TriggerDesc &triggers, Oid function) {
    for (Trigger &trigger : triggers_in(triggers))
        if (trigger.tgfoid == function)
            trigger.tgtype = 0; // for no event
    set_flags(triggers);
}

void hide_replication_trigger(TriggerDesc &cached) {
    if (MyBackendType != B_BACKEND)
        return;
    std::span triggers = triggers_in(cached);
    auto ours = std::ranges::find_if(triggers, [](const Trigger &trigger) {
        return TRIGGER_FOR_ROW(trigger.tgtype) && is_tracking(trigger);
    });
    if (ours == triggers.end() || triggers.size() == 1) // then it alone tells the tree
        return;
    pfree(ours->tgname);
    pfree(ours->tgargs[0]);
    pfree(static_cast<void *>(ours->tgargs));
    std::copy(ours + 1, triggers.end(), ours);
    cached.numtriggers--;
    set_flags(cached);
}

} // namespace mvrewrite
