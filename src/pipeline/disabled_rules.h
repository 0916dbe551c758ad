// The setting mvrewrite.disabled_rules.
#pragma once

#include "pipeline/phase_list.h"

extern "C" {
#include "utils/guc.h"
}

namespace mvrewrite {

// Its current value.
class DisabledRules {
public:
    DisabledRules();
    bool allows(const Phase &phase) const { return phase.options.enabled && !has(phase.name); }
    bool allows(const PhaseRule &rule) const { return !has(rule.name); }

private:
    bool has(const char *name) const;

    List *names_ = NIL;
};

bool check_disabled_rules(char **value, void **extra, GucSource source);

} // namespace mvrewrite
