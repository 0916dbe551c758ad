// The ordered phases through which all planning work runs: ours, and those that plugins add.
#pragma once

#include "pg/memory.h"
#include "pipeline/draft.h"

namespace mvrewrite {

// A rule has just changed the draft; or, without a rule, a phase has ended before converging.
struct Step {
    const Draft &draft;
    const char *phase;
    int pass;
    const char *rule;
    double milliseconds;
    const char *note = nullptr;
};
using Observer = FunctionRef<void(const Step &)>;

struct RunOptions {
    // False for a query that no view can serve: only phases that asked for every query run.
    bool all_phases = true;
    const Observer *observer = nullptr;
};

// `draft` is whatever the default list's optimization rules take: a Search. It is reentrant.
void run_pipeline(Draft &draft, const RunOptions &options = {});

// Has a plugin's phase asked to see queries on tables without views, too? Costs a few loads.
bool pipeline_wants_every_query();

} // namespace mvrewrite
