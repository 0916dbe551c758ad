// The conditions of a match: the view's must hold of every row that the query wants, and the
// query's are applied again unless they hold of every row of the view.
#pragma once

#include "match/view_columns.h"

namespace mvrewrite {

struct Filters {
    List *covered = NIL;
    List *uncovered = NIL; // the view's conditions that the query does not imply
    Equivalences classes;  // that hold of every row of the source
    List *residual = NIL;  // the query's conditions, computed from the view's columns
    List *whole_buckets = NIL;
    List *bounds = NIL; // the query's conditions that `whole_buckets` and `edges` replace
    List *edges = NIL;
    bool has_row_filter = false; // some condition of the query is not the view's
    bool is_reordered = false; // the planner may test `residual` in another order than the query's
};

// Fills `covered`, `uncovered` and `classes`. False if a setting has changed what the view's filter
// means.
bool check_view_filter(const Alignment &alignment, Assumptions &assumed, Filters &filters,
                       Mismatch &mismatch);

// Fills the rest. False, with the columns that the view lacks added to `mismatch`, if it cannot.
bool compensate(const Alignment &alignment, const ViewColumns &columns, Assumptions &assumed,
                Filters &filters, Mismatch &mismatch);

// Do the rows imply the goal, or will they for some values of the parameters? Then a guard is
// added.
bool implied_or_guarded(const Rows &rows, Node *goal, Assumptions &assumed);

} // namespace mvrewrite
