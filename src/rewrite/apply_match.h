// A Match to a Query.
#pragma once

#include "match/match.h"

namespace mvrewrite {

// The level with the view in it. The source is entry match.source of its range table. It shares
// nodes with the level and with the match.
Query *apply_match(const Match &match);

} // namespace mvrewrite
