#include "expr/build.h"

extern "C" {
#include "catalog/pg_aggregate.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "parser/parse_clause.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_oper.h"
#include "utils/array.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

Oid first_collation(const List *arguments) {
    for (Node *argument : each(arguments))
        if (Oid collation = exprCollation(argument); OidIsValid(collation))
            return collation;
    return InvalidOid;
}

Oid result_collation(Oid type, Oid input) {
    Oid own = get_typcollation(type);
    return OidIsValid(own) && OidIsValid(input) ? input : own;
}

Node *boolean_operation(BoolExprType type, List *conditions) {
    List *operands = NIL;
    for (Node *condition : each(conditions)) {
        auto *nested = as<BoolExpr>(condition);
        operands = nested != nullptr && nested->boolop == type ? list_concat(operands, nested->args)
                                                               : lappend(operands, condition);
    }
    if (operands == NIL)
        return bool_const(type == AND_EXPR);
    return list_length(operands) == 1 ? first(operands) : as_node(makeBoolExpr(type, operands, -1));
}

bool is_bool_const(const Node *expression, bool value) {
    auto *constant = as<Const>(expression);
    return constant != nullptr && constant->consttype == BOOLOID && !constant->constisnull &&
           DatumGetBool(constant->constvalue) == value;
}

} // namespace

Node *bool_const(bool value) {
    return makeBoolConst(value, false);
}

Node *int4_const(int32 value) {
    return as_node(makeConst(INT4OID, -1, InvalidOid, 4, Int32GetDatum(value), false, true));
}

Node *int8_const(int64 value) {
    return as_node(
        makeConst(INT8OID, -1, InvalidOid, 8, Int64GetDatum(value), false, FLOAT8PASSBYVAL));
}

Node *null_like(const Node *expression) {
    return as_node(
        makeNullConst(exprType(expression), exprTypmod(expression), exprCollation(expression)));
}

List *array_elements(const Const *array) {
    ArrayType *value = DatumGetArrayTypeP(array->constvalue);
    const TypeCacheEntry *type = lookup_type_cache(ARR_ELEMTYPE(value), 0);
    Datum *items = nullptr;
    bool *nulls = nullptr;
    int count = 0;
    deconstruct_array(value, type->type_id, type->typlen, type->typbyval, type->typalign, &items,
                      &nulls, &count);
    List *elements = NIL;
    for (int i = 0; i < count; i++)
        elements = lappend(elements, makeConst(type->type_id, -1, array->constcollid, type->typlen,
                                               items[i], nulls[i], type->typbyval));
    return elements;
}

bool is_true(const Node *expression) {
    return is_bool_const(expression, true);
}
bool is_false(const Node *expression) {
    return is_bool_const(expression, false);
}

Node *call(Oid function, List *arguments) {
    Oid type = get_func_rettype(function);
    Oid collation = first_collation(arguments);
    return as_node(makeFuncExpr(function, type, arguments, result_collation(type, collation),
                                collation, COERCE_EXPLICIT_CALL));
}

Node *operation(Oid operator_oid, Node *left, Node *right) {
    Oid type = get_op_rettype(operator_oid);
    Oid collation = first_collation(list_of(left, right));
    auto *result =
        as<OpExpr>(make_opclause(operator_oid, type, false, as_expr(left), as_expr(right),
                                 result_collation(type, collation), collation));
    set_opfuncid(result);
    return as_node(result);
}

Node *infix(Node *left, const char *symbol, Node *right) {
    Oid found = GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum(symbol),
                                ObjectIdGetDatum(exprType(left)), ObjectIdGetDatum(exprType(right)),
                                ObjectIdGetDatum(PG_CATALOG_NAMESPACE));
    return operation(found, left, right);
}

Node *comparison(int strategy, Node *left, Node *right) {
    const TypeCacheEntry *type = lookup_type_cache(exprType(left), TYPECACHE_BTREE_OPFAMILY);
    const TypeCacheEntry *other = lookup_type_cache(exprType(right), TYPECACHE_BTREE_OPFAMILY);
    if (!OidIsValid(type->btree_opf) || type->btree_opf != other->btree_opf)
        return nullptr;
    Oid member = get_opfamily_member(type->btree_opf, type->btree_opintype, other->btree_opintype,
                                     static_cast<int16>(strategy));
    if (!OidIsValid(member))
        return nullptr;
    auto as_input = [](Node *operand, Oid input) {
        if (IsPolymorphicType(input) || input == RECORDOID)
            input = getBaseType(exprType(operand));
        return input == exprType(operand)
                   ? operand
                   : applyRelabelType(operand, input, -1, exprCollation(operand),
                                      COERCE_IMPLICIT_CAST, -1, false);
    };
    return operation(member, as_input(left, type->btree_opintype),
                     as_input(right, other->btree_opintype));
}

Node *cast_to(Oid type, Node *expression) {
    Oid from = exprType(expression);
    if (from == type)
        return expression;
    Node *result = coerce_to_target_type(nullptr, expression, from, type, -1, COERCION_EXPLICIT,
                                         COERCE_EXPLICIT_CAST, -1);
    if (result == nullptr)
        elog(ERROR, "no cast from %s to %s", format_type_be(from), format_type_be(type));
    exprSetCollation(result, result_collation(type, exprCollation(expression)));
    return result;
}

Node *labelled_like(const Node *model, Node *expression) {
    Oid type = exprType(model);
    int32 typmod = exprTypmod(model);
    Oid collation = exprCollation(model);
    if (exprType(expression) == type && exprTypmod(expression) == typmod &&
        exprCollation(expression) == collation)
        return expression;
    return applyRelabelType(expression, type, typmod, collation, COERCE_IMPLICIT_CAST, -1, false);
}

Node *null_test(NullTestType test, Node *value) {
    NullTest *result = makeNode(NullTest);
    result->arg = as_expr(value);
    result->nulltesttype = test;
    result->location = -1;
    return as_node(result);
}

Node *boolean_test(BoolTestType test, Node *condition) {
    BooleanTest *result = makeNode(BooleanTest);
    result->arg = as_expr(condition);
    result->booltesttype = test;
    result->location = -1;
    return as_node(result);
}

Node *coalesce(Node *value, Node *otherwise) {
    CoalesceExpr *result = makeNode(CoalesceExpr);
    result->coalescetype = exprType(value);
    result->coalescecollid = exprCollation(value);
    result->args = list_of(value, otherwise);
    result->location = -1;
    return as_node(result);
}

Node *case_when(Node *condition, Node *then, Node *otherwise) {
    CaseWhen *when = makeNode(CaseWhen);
    when->expr = as_expr(condition);
    when->result = as_expr(then);
    when->location = -1;
    CaseExpr *result = makeNode(CaseExpr);
    result->casetype = exprType(then);
    result->casecollid = exprCollation(then);
    result->args = list_of(when);
    result->defresult = as_expr(otherwise != nullptr ? otherwise : null_like(then));
    result->location = -1;
    return as_node(result);
}

Node *exists(Query *subquery) {
    SubLink *link = makeNode(SubLink);
    link->subLinkType = EXISTS_SUBLINK;
    link->subselect = as_node(subquery);
    link->location = -1;
    return as_node(link);
}

Node *all_true(List *conditions) {
    return boolean_operation(AND_EXPR, conditions);
}
Node *any_true(List *conditions) {
    return boolean_operation(OR_EXPR, conditions);
}

List *conjuncts_of(const Node *condition) {
    if (condition == nullptr || is_true(condition))
        return NIL;
    auto *conjunction = as<BoolExpr>(condition);
    if (conjunction == nullptr || conjunction->boolop != AND_EXPR)
        return list_of(as_node(condition));
    check_stack_depth();
    List *result = NIL;
    for (Node *operand : each(conjunction->args))
        result = is_andclause(operand) ? list_concat(result, conjuncts_of(operand))
                                       : lappend(result, operand);
    return result;
}

Node *where_clause(List *conditions) {
    return conditions != NIL ? all_true(conditions) : nullptr;
}

Aggref *aggregate(Oid function, Node *argument, Node *filter) {
    Aggref *result = makeNode(Aggref);
    result->aggfnoid = function;
    result->aggtype = get_func_rettype(function);
    if (argument != nullptr) {
        if (IsPolymorphicType(result->aggtype))
            result->aggtype = exprType(argument);
        result->inputcollid = exprCollation(argument);
        result->aggcollid = result_collation(result->aggtype, result->inputcollid);
        result->aggargtypes = list_make1_oid(exprType(argument));
        result->args = list_of(makeTargetEntry(as_expr(argument), 1, nullptr, false));
    }
    result->aggfilter = as_expr(filter);
    result->aggstar = argument == nullptr;
    result->aggkind = AGGKIND_NORMAL;
    result->aggsplit = AGGSPLIT_SIMPLE;
    result->aggno = result->aggtransno = -1;
    result->location = -1;
    return result;
}

TargetEntry *add_output(Query *query, Node *expression, const char *name) {
    auto position = static_cast<AttrNumber>(list_length(query->targetList) + 1);
    TargetEntry *entry =
        makeTargetEntry(as_expr(expression), position, name ? pstrdup(name) : nullptr, false);
    query->targetList = lappend(query->targetList, entry);
    return entry;
}

void group_by(Query *query, TargetEntry *key) {
    SortGroupClause *clause = makeNode(SortGroupClause);
    clause->tleSortGroupRef = assignSortGroupRef(key, query->targetList);
    get_sort_group_operators(exprType(as_node(key->expr)), false, true, false, &clause->sortop,
                             &clause->eqop, nullptr, &clause->hashable);
    query->groupClause = lappend(query->groupClause, clause);
}

} // namespace mvrewrite
