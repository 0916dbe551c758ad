// The ordered phases through which all planning work runs: ours, and those that plugins add.
#pragma once

#include "pipeline/draft.h"

extern "C" {
#include "utils/guc.h"
}

namespace mvrewrite {

class Trace;

struct RunOptions {
    // False for a query that no view can serve: only phases that asked for every query run.
    bool all_phases = true;
    // False is the synchronous entry, where an async phase is an error.
    bool may_wait = true;
    Trace *trace = nullptr;
};

// `draft` is whatever the default list's optimization rules take: a Search. It is reentrant.
void run_pipeline(Draft &draft, const RunOptions &options = {});

// Has a plugin's phase asked to see queries on tables without views, too? Costs a few loads.
bool pipeline_wants_every_query();

// The hooks of mvrewrite.disabled_rules. The pipeline keeps the parsed list itself.
bool check_disabled_rules(char **value, void **extra, GucSource source);
void assign_disabled_rules(const char *value, void *extra);

} // namespace mvrewrite
