// An option of our own for EXPLAIN, which 18 is the first to allow.
#pragma once

#include "pg/server.h"

extern "C" {
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif
}

namespace mvrewrite {

// Called below the plan, with the statement as the planner received it.
using ExplainSection = void (*)(ExplainState *, const Query *statement, const char *text,
                                ParamListInfo params);

// Defines one boolean option; before 18 it does nothing.
void define_explain_option(const char *name, ExplainSection print);

} // namespace mvrewrite
