// The settings mvrewrite.*, and the places in which rewriting is off whatever they say.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "utils/guc.h"
}

namespace mvrewrite {

enum OnMiss { OnMissIgnore, OnMissNotice, OnMissError };

struct Settings {
    bool enabled = true;
    char *cost_function = nullptr;
    bool auto_enable = true;
    int max_staleness = 0; // milliseconds; -1 for any
    bool trust_unknown = false;
    int on_miss = OnMissIgnore;
    char *disabled_rules = nullptr;
    bool simplify_all = false;
    int max_pending_rows = 1000000;
    int async_timeout = 5000; // milliseconds
};

extern Settings settings;

// The hooks that belong to the folders which give the values their meaning.
struct SettingHooks {
    GucStringCheckHook check_cost_function;
    GucStringCheckHook check_disabled_rules;
};

void define_settings(const SettingHooks &hooks);

// Runs `work` with every query reading its own tables and assuming no constraint, also from plans
// that are already cached. It nests, and an error ends it.
void without_rewriting(FunctionRef<void()> work);
bool rewriting_suspended();

} // namespace mvrewrite
