// Conditions that look a row's keys up in a list of keys, with NULL equal to NULL as in GROUP BY.
//
// IS NOT DISTINCT FROM can use neither an index nor a hash table. So rows without a NULL key are
// joined by plain equality, and only the others take a detour.
#pragma once

#include "rewrite/source/select.h"

namespace mvrewrite {

struct KeyList {
    const CommonTableExpr *rows; // its first columns are the keys
    Bitmapset *nullable;         // positions, from 0, of the keys that can be NULL
    int only_if = 0;             // a boolean column that picks the rows that count
};

// Is the list not empty? The answer is computed once.
Node *any_listed(const KeyList &list);

// One or two conditions, each for a scan of its own; a listed row passes exactly one.
List *ways_to_be_listed(const KeyList &list, List *keys);

Node *not_listed(const KeyList &list, List *keys);

} // namespace mvrewrite
