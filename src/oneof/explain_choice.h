// What EXPLAIN prints under Custom Scan (OneOf): the candidates and the choice.
#pragma once

#include "oneof/contender.h"
#include "pg/explain_output.h"

namespace mvrewrite {

void explain_choice(const List *contenders, const Contender *pick, ExplainState *output);

} // namespace mvrewrite
