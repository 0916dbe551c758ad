// Keeps a condition that can raise an error away from rows that it never sees on the tables.
//
//   query  SELECT ... FROM item JOIN kind USING (k) WHERE kind.is_number AND item.value::int > 5
//   match  SELECT ... FROM view WHERE is_number AND CASE WHEN is_number THEN value::int > 5 END
//
// The planner orders the conditions of a scan by cost, whatever their order in the query, and a
// view brings to one scan what were separate scans, joins and HAVING. The other conditions also
// stay outside the CASE, for indexes and estimates.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// The conditions, with those that can raise an error in the order in which a plan tests them.
List *in_tested_order(List *conditions);

// Would the planner put `rewritten` in the same place among the conditions of a scan?
bool keeps_its_turn(const Node *original, const Node *rewritten);

// Can a row make it fail? An operator that an index could serve is trusted not to.
bool is_risky(const Node *condition);

// `conditions`, with the risky ones tested in turn and only on rows that pass the others and all of
// `earlier`, which the caller applies as well.
List *guarded(const List *conditions, const List *earlier);

// The same for those of WHERE that read only `tables`. A sublink stays bare, so that the planner
// can make a join of it as it does in the base plan.
List *guarded_within(const Bitmapset *tables, const List *conditions, const List *earlier);

} // namespace mvrewrite
