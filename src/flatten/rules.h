// The analysis rules that undo the nesting of a query, so that the tables under an aggregate stand
// in its own FROM clause however the query was spelled.
#pragma once

#include "pipeline/draft.h"

namespace mvrewrite {

// A CTE becomes a subquery at each reference, if it is read once or does nothing but join and
// filter.
bool inline_ctes(Draft &draft);

// Drops the CTEs that a rewrite has left unread, which the planner would still charge for.
void drop_unread_ctes(Query *statement);

// A subquery that only joins, filters and projects becomes part of its parent, and a parent that
// only filters and projects becomes part of its subquery.
bool pull_up_subqueries(Draft &draft);

// IN becomes EXISTS, which keeps only the conditions on its own rows.
bool simplify_sublinks(Draft &draft);

// Every expression takes the form of expr/fold.h, and HAVING keeps only what WHERE cannot test.
bool canonicalise(Draft &draft);

} // namespace mvrewrite
