// What is known of a level's outputs, given what is known of its inputs.
#pragma once

#include "knowledge/inference.h"

namespace mvrewrite {

Columns columns_of_select(const Level &level);
Columns columns_of_values(const RangeTblEntry *rte);
// `arm` gives the columns of the subquery at an index of the range table.
Columns columns_of_set_operation(const Query *query, FunctionRef<Columns(int)> arm);

} // namespace mvrewrite
