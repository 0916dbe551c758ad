// Comparisons by a type's default ordering, recognised by operator family and never by name.
#pragma once

#include "pg/node.h"

extern "C" {
#include "access/stratnum.h"
}

namespace mvrewrite {

constexpr int not_equal_strategy = BTMaxStrategyNumber + 1;

// An operator's place in the default btree family of its left input type.
struct Ordering {
    Oid family = InvalidOid;
    int strategy = 0; // BTLessStrategyNumber..., or not_equal_strategy; 0 for any other operator
};

// `left_type` is the operand's as the operator receives it.
Ordering ordering_of(Oid operator_oid, Oid left_type);

struct Comparison {
    Node *left; // without relabelling, or a widening cast between integers
    Node *right;
    int strategy;
    Oid family;
    Oid collation;
};

// Only comparisons that hold or fail whatever the settings are.
std::optional<Comparison> as_comparison(const Node *condition);

// The strategy that says the same with the operands swapped.
inline int commuted(int strategy) {
    return strategy == not_equal_strategy ? strategy : BTMaxStrategyNumber + 1 - strategy;
}

Node *without_relabelling(const Node *expression);
// The operand of a cast from an integer to a wider one or to numeric; null for anything else.
Node *widened_integer(const Node *expression);

inline bool is_integer(Oid type) {
    return type == INT2OID || type == INT4OID || type == INT8OID;
}
int64 integer_value(const Const *constant);

} // namespace mvrewrite
