// Small expressions, built from OIDs so that no search_path has a say.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

Node *bool_const(bool value);
Node *int4_const(int32 value);
Node *int8_const(int64 value);
Node *null_like(const Node *expression); // with its type, typmod and collation

// The elements of an array constant, as constants.
List *array_elements(const Const *array);

bool is_true(const Node *expression);  // the constant
bool is_false(const Node *expression); // the constant

// A call of a built-in function (F_*) whose result type is not polymorphic.
Node *call(Oid function, List *arguments);
// A binary operator under the collation of its operands.
Node *operation(Oid operator_oid, Node *left, Node *right);
// The built-in operator of this symbol for exactly the operands' types.
Node *infix(Node *left, const char *symbol, Node *right);
// A built-in comparison by btree strategy (BTLessStrategyNumber...), in the default operator family
// of the left operand's type; null if that family cannot compare the two types.
Node *comparison(int strategy, Node *left, Node *right);
// The explicit cast, or the expression itself if it has that type.
Node *cast_to(Oid type, Node *expression);
// Gives an expression the type, typmod and collation of `model`, which holds the same values.
Node *labelled_like(const Node *model, Node *expression);

Node *null_test(NullTestType test, Node *value);
Node *boolean_test(BoolTestType test, Node *condition);
Node *coalesce(Node *value, Node *otherwise);
Node *case_when(Node *condition, Node *then, Node *otherwise = nullptr);
Node *exists(Query *subquery);

// AND and OR of any number of conditions, and the reverse. conjuncts_of(null) is NIL.
Node *all_true(List *conditions);
Node *any_true(List *conditions);
List *conjuncts_of(const Node *condition);
// As all_true, but null for no condition, as a WHERE clause wants it.
Node *where_clause(List *conditions);

// A plain call of a built-in aggregate; count(*) has no argument.
Aggref *aggregate(Oid function, Node *argument, Node *filter = nullptr);

// Adds a column to the select list, and makes one a GROUP BY key by its type's default equality.
TargetEntry *add_output(Query *query, Node *expression, const char *name = nullptr);
void group_by(Query *query, TargetEntry *key);

} // namespace mvrewrite
