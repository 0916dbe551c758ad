// Any view answers its own query, whatever that contains.
#pragma once

#include "match/match.h"

namespace mvrewrite {

// The query may pick and combine the view's columns, order them, and take fewer of its rows.
Match *match_whole_query(const MatchRequest &request);

} // namespace mvrewrite
