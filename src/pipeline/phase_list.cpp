#include "pipeline/phase_list.h"

#include "pipeline/pipeline.h"
#include "pipeline/placement.h"
#include "plugin/registered.h"

namespace mvrewrite {
namespace {

PhaseList installed;
bool every_query_wanted = false;

// Phases and rules share their names, since mvrewrite.disabled_rules lists both.
void check_name_is_free(const char *name) {
    if (is_phase_or_rule(name))
        ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
                errmsg("mvrewrite phase or rule \"%s\" already exists", name));
}

int position_for(const char *name, const PhaseOptions &options) {
    Placement placement = place_phase(each<Phase>(installed.phases), options);
    const char *side = options.before != nullptr ? "before" : "after";
    const char *anchor = options.before != nullptr ? options.before : options.after;
    switch (placement.fault) {
    case Misplaced::No:
        break;
    case Misplaced::TwoAnchors:
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("phase \"%s\" cannot have both \"before\" and \"after\"", name));
    case Misplaced::MissingAnchor:
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("cannot add phase \"%s\" %s phase \"%s\", which does not exist", name, side,
                       anchor),
                errhint("Load the plugin that adds it first."));
    case Misplaced::OutOfStage:
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("cannot add %s phase \"%s\" %s phase \"%s\"", stage_name(options.stage),
                       name, side, anchor),
                errdetail("All analysis phases come before all optimization phases."));
    }
    return placement.index;
}

Phase *insert_phase(const Phase &phase) {
    check_name_is_free(phase.name);
    if (phase.options.max_passes < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("phase \"%s\" must allow at least one pass", phase.name));
    int position = position_for(phase.name, phase.options);
    return in_context(TopMemoryContext, [&] {
        auto *copy = make<Phase>(phase);
        installed.phases = list_insert_nth(installed.phases, position, copy);
        return copy;
    });
}

void append_rule(Phase &phase, const PhaseRule &rule) {
    check_name_is_free(rule.name);
    in_context(TopMemoryContext,
               [&] { phase.rules = lappend(phase.rules, make<PhaseRule>(rule)); });
}

Phase &phase_for(const RuleEntry &rule) {
    const char *name = rule.phase != nullptr ? rule.phase : "";
    for (Phase *phase : each<Phase>(installed.phases))
        if (strcmp(phase->name, name) == 0)
            return *phase;
    ereport(
        ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
        errmsg("cannot add rule \"%s\" to phase \"%s\", which does not exist", rule.name, name));
}

const char *kind_name(Stage stage, bool async) {
    return psprintf("%s %s", async ? "asynchronous" : "synchronous", stage_name(stage));
}

void admit_phase(const PhaseEntry &entry) {
    insert_phase({entry.name, entry.options, false});
}

void admit_rule(const RuleEntry &entry) {
    Phase &phase = phase_for(entry);
    bool async = entry.async.create != nullptr;
    if (!async && entry.apply == nullptr)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rule \"%s\" has no function", entry.name));
    if (entry.stage != phase.options.stage || async != phase.options.async)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("cannot add %s rule \"%s\" to %s phase \"%s\"",
                       kind_name(entry.stage, async), entry.name,
                       kind_name(phase.options.stage, phase.options.async), phase.name));
    append_rule(phase, {.name = entry.name, .plugin = &entry});
    every_query_wanted |= phase.options.enabled && phase.options.every_query;
}

} // namespace

const PhaseList &phase_list() {
    return installed;
}

void install_phases(std::initializer_list<OwnPhase> phases, void (*start_over)(Draft &)) {
    installed = {.start_over = start_over};
    for (const OwnPhase &own : phases) {
        Phase *phase =
            insert_phase({own.name, {.stage = own.stage, .strategy = Strategy::FixedPoint}, true});
        for (const PhaseRule &rule : own.rules)
            append_rule(*phase, rule);
    }
    Registered<PhaseEntry>::subscribe<admit_phase>();
    Registered<RuleEntry>::subscribe<admit_rule>();
}

bool is_phase_or_rule(const char *name) {
    auto named = [&](const auto *item) { return pg_strcasecmp(item->name, name) == 0; };
    return any_of(each<Phase>(installed.phases), [&](const Phase *phase) {
        return named(phase) || any_of(each<PhaseRule>(phase->rules), named);
    });
}

const char *stage_name(Stage stage) {
    return stage == Stage::Analysis ? "analysis" : "optimization";
}

[[gnu::hot]] bool pipeline_wants_every_query() {
    return every_query_wanted;
}

} // namespace mvrewrite
