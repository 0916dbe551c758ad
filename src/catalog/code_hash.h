// A hash of the definitions outside a query that decide its result: the users' functions and
// aggregates that it calls, the enum labels and row types that it prints, and text search
// configurations. It goes by content, so a GRANT changes nothing, nor does a new name unless a body
// in a string has the old one.
#pragma once

#include "pg/watch.h"

namespace mvrewrite {

uint64 code_hash(const void *tree, Watch &watch);

uint64 hash_text(const char *text);

} // namespace mvrewrite
