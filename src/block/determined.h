// Functional dependencies: what must be equal in any two rows of a join that agree in some
// expressions.
#pragma once

#include "block/nest.h"

namespace mvrewrite {

class Determined {
public:
    // NULLs agree with each other, as in GROUP BY.
    Determined(const List *range_table, const List *given)
        : range_table_(range_table), known_(list_copy(given)) {}

    // Draws the consequences of the nest's equalities and its tables' keys. `facts` hold of its
    // rows.
    bool follow(const Nest *nest, const Facts &facts);

    bool has(const Node *expression) const;
    // Are they the very same rows of these tables?
    bool has_tables(const Bitmapset *tables) const { return bms_is_subset(tables, tables_); }

private:
    bool has_identical(const Node *expression) const;
    bool follow_equality(const Node *condition);
    bool follow_key(int table, const Facts &facts);
    bool follow_padded(const Nest *padded, const Facts &facts);

    const List *range_table_;
    List *known_;
    Bitmapset *tables_ = nullptr;
};

// A column of a range table entry that is a relation.
Var *column_of(const List *range_table, int table, int column);

} // namespace mvrewrite
