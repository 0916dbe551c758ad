// The analysis rule that applies column knowledge.
#pragma once

#include "pipeline/draft.h"

namespace mvrewrite {

bool apply_column_knowledge(Draft &draft);

} // namespace mvrewrite
