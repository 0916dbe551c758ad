// The phases and rules that this process has, in order.
#pragma once

#include "pipeline/draft.h"

#include "mvrewrite/phases.h"

namespace mvrewrite {

struct PhaseRule {
    const char *name;
    Rule own = nullptr;      // either one of ours
    bool idempotent = false; // it leaves nothing for a second call to do
    const RuleEntry *plugin = nullptr;
};

struct Phase {
    const char *name;
    PhaseOptions options;
    bool own;
    List *rules = NIL;
};

struct PhaseList {
    List *phases = NIL;
    // Drops what our rules have derived from a query that a plugin has changed since.
    void (*start_over)(Draft &) = nullptr;
};

const PhaseList &phase_list();

struct OwnPhase {
    const char *name;
    Stage stage;
    std::initializer_list<PhaseRule> rules;
};

// Starts the list with our phases, and then takes in those of plugins, loaded earlier or later.
void install_phases(std::initializer_list<OwnPhase> phases, void (*start_over)(Draft &));

bool is_phase_or_rule(const char *name);
const char *stage_name(Stage stage);

} // namespace mvrewrite
