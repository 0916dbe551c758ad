// What is known of the expressions of one query level, over a set of its rows that the caller
// describes step by step. The matcher asks this rather than reading constraints itself.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// Cheap to make and to copy. At first nothing is known of any column.
class Facts {
public:
    // In every row this entry is really present, not padded by an outer join, so its constraints
    // hold, or what is known of a subquery's outputs. `index` is the varno of its columns.
    void add_source(int index, const RangeTblEntry *rte);
    // In every row an outer join has padded this entry with NULLs.
    void add_padded(int index);
    // Every row passes this condition.
    void assume(const Node *condition);

    bool never_null(const Node *expression) const;
    bool always_null(const Node *expression) const;
    bool never_true(const Node *condition) const; // always false or NULL
};

} // namespace mvrewrite
