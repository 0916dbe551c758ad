// What EXPLAIN prints under Custom Scan (OneOf): the candidates and the choice.
#pragma once

#include "oneof/contender.h"
#include "pg/explain_output.h"

namespace mvrewrite {

const char *readiness_name(Readiness readiness);

void explain_choice(const List *contenders, const Contender *pick, ExplainState *output);

} // namespace mvrewrite
