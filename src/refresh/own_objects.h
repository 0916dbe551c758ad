// DDL on the extension itself. The library finds its objects by name, so while one is renamed or
// missing, writes would go unrecorded, and nothing would show that afterwards.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// From the event triggers, before and after any DDL. They refuse a command that does that.
void guard_own_objects(const Node *statement);
void check_own_objects();

// If the statement is DROP EXTENSION mvrewrite, takes our triggers off the tables beforehand.
void prepare_extension_drop(const Node *statement);

} // namespace mvrewrite
