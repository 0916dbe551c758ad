#include "rewrite/source/key_match.h"

#include "expr/comparison.h"

namespace mvrewrite {
namespace {

struct Lookup {
    Select select;
    List *keys = NIL;

    Lookup(const KeyList &list, int key_count) {
        Source rows = select.from(list.rows);
        keys = list_truncate(rows.all(), key_count);
        if (list.only_if != 0)
            select.where(rows[list.only_if]);
    }
};

Node *has_null(const KeyList &list, const List *keys) {
    List *tests = NIL;
    for (int position : members(list.nullable))
        tests = lappend(tests, null_test(IS_NULL, nth(keys, position)));
    return any_true(tests);
}

// Arrays and rows compare their NULLs as equal, and arrays can be hashed.
Node *boxed(Node *key) {
    Oid array_type = get_array_type(exprType(key));
    if (!OidIsValid(array_type) || exprType(key) == RECORDOID)
        return row_of(key);
    ArrayExpr *array = makeNode(ArrayExpr);
    array->array_typeid = array_type;
    array->array_collid = exprCollation(key);
    array->element_typeid = exprType(key);
    array->elements = list_of(key);
    array->location = -1;
    return as_node(array);
}

Node *listed_by_equality(const KeyList &list, const List *keys) {
    Lookup lookup(list, list_length(keys));
    List *outer = from_outside(keys);
    for (int i = 0; i < list_length(keys); i++)
        lookup.select.where(comparison(BTEqualStrategyNumber, nth(outer, i), nth(lookup.keys, i)));
    return exists(lookup.select.query);
}

Node *subquery_column(const Node *expression, int column) {
    Param *param = makeNode(Param);
    param->paramkind = PARAM_SUBLINK;
    param->paramid = column;
    param->paramtype = exprType(expression);
    param->paramtypmod = exprTypmod(expression);
    param->paramcollid = exprCollation(expression);
    param->location = -1;
    return as_node(param);
}

// (ARRAY[a], ARRAY[b]) IN (SELECT ...) IS TRUE. As a join it would be planned on the guess that
// hardly any key is NULL; IS TRUE keeps it a hashed subplan.
Node *listed_with_null(const KeyList &list, const List *keys) {
    Lookup lookup(list, list_length(keys));
    lookup.select.where(has_null(list, lookup.keys));
    List *tests = NIL;
    for (int i = 0; i < list_length(keys); i++) {
        Node *key = boxed(nth(keys, i));
        tests = lappend(tests, comparison(BTEqualStrategyNumber, key, subquery_column(key, i + 1)));
    }
    auto *link = as<SubLink>(exists(lookup.select.returning(mapped(lookup.keys, boxed))));
    link->subLinkType = ANY_SUBLINK;
    link->testexpr = all_true(tests);
    return all_true(list_of(has_null(list, keys), boolean_test(IS_TRUE, as_node(link))));
}

} // namespace

Node *any_listed(const KeyList &list) {
    return listed_by_equality(list, NIL);
}

List *ways_to_be_listed(const KeyList &list, List *keys) {
    List *ways = list_of(listed_by_equality(list, keys));
    if (list.nullable == nullptr)
        return ways;
    Lookup lookup(list, list_length(keys));
    lookup.select.where(has_null(list, lookup.keys));
    return lappend(ways,
                   all_true(list_of(exists(lookup.select.query), listed_with_null(list, keys))));
}

Node *not_listed(const KeyList &list, List *keys) {
    List *tests = list_of(negated(listed_by_equality(list, keys)));
    if (list.nullable != nullptr)
        tests = lappend(tests, negated(listed_with_null(list, keys)));
    return all_true(tests);
}

} // namespace mvrewrite
