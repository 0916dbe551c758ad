// An expression as text for a message.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Columns carry their table's name if there are several tables. It opens no relation.
char *expression_text(const Node *expression, const List *range_table);

} // namespace mvrewrite
