// Calling a plugin's rule. Plugins work on the server's form of a Query, not on our normal form.
#pragma once

#include "pg/memory.h"
#include "pipeline/draft.h"

#include "mvrewrite/phases.h"

namespace mvrewrite {

// A copy of the draft for a plugin to look at.
RuleContext context_for_plugin(const Draft &draft);

// Lets `apply` work on such a copy, which replaces the draft's query if it returns true.
bool apply_plugin_rule(const char *name, Draft &draft, FunctionRef<bool(RuleContext &)> apply);

} // namespace mvrewrite
