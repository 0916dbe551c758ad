// A column that the view lacks is fetched from its table, by a unique key that the view has.
//
//   view   SELECT t.id, sum(qty) AS q FROM sale JOIN shop t ON t.id = store GROUP BY 1
//   match  SELECT t.city, sum(q) FROM view JOIN shop t ON t.id = view.id GROUP BY 1
//
// Not by a key that may be NULL, which would find no row.
#pragma once

#include "match/view_columns.h"

namespace mvrewrite {

// Have they all a key, and would the view still save work?
bool is_worth_fetching(const Alignment &alignment, const Bitmapset *tables);

// The equalities that find the table's row again; NIL if the view has none of its keys. `keys` are
// the view's grouping expressions, and `classes` hold of its rows.
List *key_lookup(const Alignment &alignment, const List *keys, const Equivalences &classes,
                 int table);

// The table also has rows that the view filtered out. If one of `conditions` could fail on those
// before the lookup, returns the query's own conditions on the table, to be tested again.
List *filter_for_fetched(const Alignment &alignment, int table, const List *conditions);

} // namespace mvrewrite
