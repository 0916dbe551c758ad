// A SELECT in normal form, put together clause by clause.
#pragma once

#include "expr/build.h"
#include "pg/memory.h"
#include "pg/normal_form.h"

namespace mvrewrite {

// An entry of a FROM clause.
struct Source {
    const RangeTblEntry *rte;
    int index;

    Node *operator[](int column) const;
    List *operator[](const List *columns) const; // of integers
    List *all() const;
};

class Select {
public:
    Source from(RangeTblEntry *rte);
    Source from(Query *subquery, const char *name) { return from(subquery_rte(subquery, name)); }
    Source from(const CommonTableExpr *shared);

    void where(Node *condition);
    // These return the column's number. An expression that is there already is not added again.
    int column(Node *expression);
    int key(Node *expression);

    // With these columns after any that it has.
    Query *returning(const List *expressions = NIL);

    Query *query = empty_select();
};

// A subquery that is computed once, for the Selects that name it.
CommonTableExpr *share(Query *subquery, const char *name);
// Puts the shared subqueries in the body's WITH clause. Later ones may read earlier ones.
Query *with_shared(List *shared, Query *body);

// Expressions of a level, as a subquery of it writes them.
List *from_outside(const List *expressions);
Node *negated(Node *condition);
Node *row_of(Node *value);

} // namespace mvrewrite
