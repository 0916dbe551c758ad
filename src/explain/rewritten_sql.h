// A statement on views as text.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Null if one of the views is being refreshed. It keeps no lock that a refresh would wait for.
const char *rewritten_sql(const Query *statement, const List *views);

// The names as the user would write them, separated by commas.
const char *relation_names(const List *relations);

} // namespace mvrewrite
