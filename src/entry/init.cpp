// Loading the library.
#include "config/settings.h"
#include "entry/command_hooks.h"
#include "entry/default_phases.h"
#include "entry/query_hooks.h"
#include "explain/install.h"
#include "oneof/cost_functions.h"
#include "pipeline/disabled_rules.h"
#include "readiness/live/pending_rows.h"
#include "refresh/worker.h"
#include "stats/shared_memory.h"

#pragma GCC visibility push(default)
extern "C" {
PG_MODULE_MAGIC;
void _PG_init(); // NOLINT(bugprone-reserved-identifier)
}
#pragma GCC visibility pop

void _PG_init() { // NOLINT(bugprone-reserved-identifier)
    using namespace mvrewrite;
    // The settings' values are checked against these two.
    install_default_phases();
    install_cost_functions();
    define_settings({check_cost_function, check_disabled_rules});

    install_shared_memory();
    install_command_hooks();
    install_query_hooks();
    install_explain();
    install_worker();
    install_pending_scan();
}
