// Whether the view's outer joins find the partners that the query's do. A filter cannot make up for
// another ON condition, since a row that loses its partner must come back padded. So below the top,
// conditions have to be equivalent for the rows that are wanted.
#pragma once

#include "match/rows.h"

namespace mvrewrite {

// The tables of the first join that differs, or null. The two outermost nests' own conditions are
// not compared; `wanted_rows` says what they leave.
Bitmapset *first_difference(const Nest *wanted, const Nest *held, const Rows &wanted_rows,
                            const List *range_table);

// Among nests or full joins, the one with the same tables.
template <class Part>
Part *partner(const List *parts, const Part *held) {
    for (Part *part : each<Part>(parts))
        if (bms_equal(all_tables(part), all_tables(held)))
            return part;
    return nullptr;
}

} // namespace mvrewrite
