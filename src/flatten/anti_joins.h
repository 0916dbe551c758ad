// a WHERE NOT EXISTS (SELECT FROM b WHERE b.k = a.k)
//   =  a LEFT JOIN b ON b.k = a.k WHERE b.k IS NULL
//
// The tested column must be one that the condition keeps from being NULL: b.x IS NULL, for any
// other x, would also keep rows that have a partner.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A copy of the level in the second spelling; null if it has no such condition.
Query *not_exists_as_left_joins(const Query *level);

} // namespace mvrewrite
