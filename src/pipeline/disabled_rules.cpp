#include "pipeline/disabled_rules.h"

#include "config/settings.h"

extern "C" {
#include "utils/varlena.h"
}

namespace mvrewrite {

DisabledRules::DisabledRules() {
    if (*settings.disabled_rules != '\0')
        SplitIdentifierString(pstrdup(settings.disabled_rules), ',', &names_);
}

bool DisabledRules::has(const char *name) const {
    return any_of(each<char>(names_),
                  [&](const char *disabled) { return pg_strcasecmp(disabled, name) == 0; });
}

bool check_disabled_rules(char **value, void **, GucSource source) {
    List *names = NIL;
    if (!SplitIdentifierString(pstrdup(*value), ',', &names)) {
        GUC_check_errdetail("List syntax is invalid.");
        return false;
    }
    // A stored value is read before the plugins that it may name are loaded.
    if (source < PGC_S_INTERACTIVE)
        return true;
    for (const char *name : each<char>(names))
        if (!is_phase_or_rule(name)) {
            GUC_check_errdetail("There is no phase or rule \"%s\".", name);
            GUC_check_errhint("The view mvrewrite.phases lists them.");
            return false;
        }
    return true;
}

} // namespace mvrewrite
