// The server's tree walkers and mutators, taking lambdas. They check the stack depth themselves.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// Returns true to end the walk. Never called with null.
using Visit = FunctionRef<bool(Node *)>;
// Returns the node's replacement. Never called with null.
using Change = FunctionRef<Node *(Node *)>;

// One step: the children of an expression, list or join tree node. A Query has none.
bool walk_children(const void *node, Visit visit);
Node *map_children(const void *node, Change change); // a copy of the node, with new children

// One step: the expressions, join tree, CTEs and subqueries of a level. `flags` are QTW_*.
bool walk_query(const Query *query, Visit visit, int flags = 0);
void change_query(Query *query, Change change, int flags = 0); // in place

// Does the node, or any below it, pass the test? any_node enters subqueries, and shows range table
// entries too; any_at_level shows a subquery's Query node and stays out of it.
bool any_node(const void *tree, Visit test);
bool any_at_level(const void *tree, Visit test);

// Every Query directly inside this one (subqueries, CTEs, sublinks), and every level of the whole
// statement, innermost first.
void for_each_subquery(Query *query, FunctionRef<void(Query *)> visit);
void for_each_level(Query *query, FunctionRef<void(Query *)> visit);

// The Vars that belong to the tree's own level, including those that its subqueries reach out for.
bool any_var(const void *tree, FunctionRef<bool(Var *)> test);

// A copy of an expression with each such Var replaced. `change` sees and returns expressions as at
// the tree's own level; it returns null to keep the Var.
Node *map_vars(const void *expression, FunctionRef<Node *(Var *)> change);
void change_vars(Query *query, FunctionRef<Node *(Var *)> change); // a whole level, in place

} // namespace mvrewrite
