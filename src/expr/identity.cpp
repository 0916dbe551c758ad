#include "expr/identity.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"

extern "C" {
#include "access/nbtree.h"
#include "parser/parse_coerce.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

bool is_deterministic(Oid collation) {
    return !OidIsValid(collation) || collation == DEFAULT_COLLATION_OID ||
           get_collation_isdeterministic(collation);
}

// Does every value of this numeric expression have the same scale? No numeric has a negative zero.
bool has_fixed_scale(const Node *expression) {
    check_stack_depth();
    if (exprTypmod(expression) >= 0 || is<Const>(expression) || widened_integer(expression))
        return true;
    auto *op = as<OpExpr>(expression);
    auto *function = as<FuncExpr>(expression);
    const List *arguments = op ? op->args : function ? function->args : NIL;
    switch (op ? op->opfuncid : function ? function->funcid : InvalidOid) {
    case F_FLOOR_NUMERIC:
    case F_CEIL_NUMERIC:
    case F_CEILING_NUMERIC:
    case F_ROUND_NUMERIC:
    case F_TRUNC_NUMERIC:
        return true;
    case F_ROUND_NUMERIC_INT4:
    case F_TRUNC_NUMERIC_INT4:
        return is<Const>(second(arguments));
    case F_EXTRACT_TEXT_DATE:
    case F_EXTRACT_TEXT_TIMESTAMP:
    case F_EXTRACT_TEXT_TIMESTAMPTZ: // equal values of one field print alike
        return is<Const>(first(arguments));
    case F_NUMERIC_ADD:
    case F_NUMERIC_SUB:
    case F_NUMERIC_MUL:
    case F_NUMERIC_UMINUS:
        return all_of(each(arguments), has_fixed_scale);
    default:
        return false;
    }
}

// date_part makes its double from an integer, so it is never -0.
bool is_date_part(const Node *expression) {
    auto *function = as<FuncExpr>(expression);
    return function != nullptr && (function->funcid == F_DATE_PART_TEXT_DATE ||
                                   function->funcid == F_DATE_PART_TEXT_TIMESTAMP ||
                                   function->funcid == F_DATE_PART_TEXT_TIMESTAMPTZ);
}

bool has_equal_image(Oid type, Oid collation) {
    const TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY);
    Oid support = OidIsValid(entry->btree_opf)
                      ? get_opfamily_proc(entry->btree_opf, entry->btree_opintype,
                                          entry->btree_opintype, BTEQUALIMAGE_PROC)
                      : InvalidOid;
    return OidIsValid(support) && (OidIsValid(collation) || !type_is_collatable(type)) &&
           DatumGetBool(
               OidFunctionCall1Coll(support, collation, ObjectIdGetDatum(entry->btree_opintype)));
}

Node *converted_like(const Node *model, Const *constant) {
    if (constant->consttype == exprType(model) && exprTypmod(model) < 0)
        return labelled_like(model, as_node(constant));
    Node *cast =
        coerce_to_target_type(nullptr, as_node(constant), constant->consttype, exprType(model),
                              exprTypmod(model), COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
    // If the cast changes the value, no row passes the equality, and anything may stand for it.
    Const *value =
        cast != nullptr && !contain_mutable_functions(cast) ? try_evaluate(cast) : nullptr;
    return value != nullptr ? labelled_like(model, as_node(value)) : nullptr;
}

} // namespace

bool equal_is_identical(const Node *expression) {
    Oid type = exprType(expression);
    int32 typmod = exprTypmod(expression);
    if (type >= FirstGenbkiObjectId)
        type = getBaseTypeAndTypmod(type, &typmod);
    switch (type) {
    case BOOLOID:
    case INT2OID:
    case INT4OID:
    case INT8OID:
    case DATEOID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
        return true;
    case TEXTOID:
    case VARCHAROID:
        return is_deterministic(exprCollation(expression));
    case BPCHAROID: // claims an equal image, but ignores trailing blanks
        return typmod >= 0 && is_deterministic(exprCollation(expression));
    case NUMERICOID:
        return typmod >= 0 || has_fixed_scale(expression);
    case FLOAT8OID:
        return is_date_part(expression);
    case INTERVALOID: // clusters made by early 15 releases claim one too
        return false;
    default:
        return has_equal_image(type, exprCollation(expression));
    }
}

std::optional<std::pair<Node *, Node *>> identical_operands(const Node *condition) {
    std::optional<Comparison> equality = as_comparison(condition);
    if (!equality || equality->strategy != BTEqualStrategyNumber ||
        !is_deterministic(equality->collation))
        return std::nullopt;
    Node *left = equality->left;
    Node *right = equality->right;
    if (is<Const>(left))
        std::swap(left, right);
    if (is<Const>(left) || !equal_is_identical(left))
        return std::nullopt;
    if (auto *constant = as<Const>(right)) {
        right = constant->constisnull ? nullptr : converted_like(left, constant);
        // Without a typmod to convert by, 2024.0 would stand for extract()'s 2024.
        Oid type = exprType(left);
        bool unscaled = type == FLOAT8OID || (type == NUMERICOID && exprTypmod(left) < 0);
        return right != nullptr && !unscaled ? std::optional(std::pair(left, right)) : std::nullopt;
    }
    bool alike =
        exprType(left) == exprType(right) && exprTypmod(left) == exprTypmod(right) &&
        exprCollation(left) == exprCollation(right) &&
        (exprTypmod(left) >= 0 || (exprType(left) != NUMERICOID && exprType(left) != FLOAT8OID));
    return alike ? std::optional(std::pair(left, right)) : std::nullopt;
}

} // namespace mvrewrite
