// The analysis rule that applies column knowledge. knowledge/reduce.h lists what it does to an
// expression; besides, a constant output of the statement becomes its literal, and a level that can
// have no rows gets a false filter.
#pragma once

#include "pipeline/draft.h"

namespace mvrewrite {

bool apply_column_knowledge(Draft &draft);

} // namespace mvrewrite
