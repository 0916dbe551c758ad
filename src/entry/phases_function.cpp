// The function behind the view mvrewrite.phases.
#include "pg/sql_function.h"
#include "pipeline/disabled_rules.h"

using namespace mvrewrite;

MVREWRITE_SQL_FUNCTION(mvrewrite_list_phases) {
    ResultRows rows(fcinfo);
    DisabledRules disabled;
    int position = 0;
    for (const Phase *phase : each<Phase>(phase_list().phases)) {
        const PhaseOptions &options = phase->options;
        bool once = options.strategy == Strategy::Once;
        auto add = [&](const char *rule, bool enabled) {
            rows.add(++position, phase->name, stage_name(options.stage), options.async,
                     once ? "once" : "fixed point", once ? 1 : options.max_passes,
                     options.every_query, rule, enabled && disabled.allows(*phase));
        };
        if (phase->rules == NIL)
            add(nullptr, true);
        for (const PhaseRule *rule : each<PhaseRule>(phase->rules))
            add(rule->name, disabled.allows(*rule));
    }
    return 0;
}
