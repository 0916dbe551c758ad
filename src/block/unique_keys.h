// What ORMs write for safety's sake, and a unique key shows to be idle:
//
//   t WHERE EXISTS (SELECT FROM u WHERE u.id = t.x AND p)  =  t, u WHERE u.id = t.x AND p
//   t a, t b WHERE a.id = b.id AND p(b)                    =  t a WHERE a.id IS NOT NULL AND p(a)
//   (SELECT DISTINCT id, x FROM t)                         =  (SELECT id, x FROM t)
//
// The last needs a key that is never NULL: DISTINCT merges rows that UNIQUE lets repeat.
#pragma once

#include "pipeline/draft.h"

namespace mvrewrite {

bool use_unique_keys(Draft &draft);

} // namespace mvrewrite
