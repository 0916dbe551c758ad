// The clauses of a level in the shape in which they are compared.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A join tree's topmost inner joins, taken apart. Any other tree is its own only item.
struct InnerJoin {
    List *items = NIL;
    List *conditions = NIL;
};

bool is_inner_join(const Node *join_tree); // a FromExpr is one
bool is_full_join(Node *node);
InnerJoin inner_join_of(const Node *join_tree);

// The expressions of GROUP BY.
List *group_keys(const Query *query);
// A set-returning key multiplies the rows before they are grouped, and ORDER BY ... USING lends its
// own equality to GROUP BY.
bool has_unusual_key(const Query *level);
// With ROLLUP and CUBE spelled out: a List of SortGroupClauses for each set, the shortest first.
List *grouping_sets_of(const Query *query);

// The operands of a chain of one set operation that converts no column on the way.
List *operands_of(const SetOperationStmt *operation);
// Of set operations, only these have rows that do not depend on which columns they have.
bool is_plain_union_all(const Query *query);

// Is it an equality between columns of different tables?
bool is_join_equality(const Node *condition);

// The range table indexes of the level's own Vars in a tree.
Bitmapset *tables_in(const void *tree);

} // namespace mvrewrite
