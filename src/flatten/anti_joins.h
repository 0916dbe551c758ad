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

// Changes the level in place to the first spelling, in which a view that groups b can serve. False
// if it has no such join, or reads b elsewhere.
bool left_join_as_not_exists(Query *level, const Query *statement);

// Is it such a test of a column that only an outer join can make NULL?
bool tests_padding(const Query *level, const Node *condition, NullTestType kind);

} // namespace mvrewrite
