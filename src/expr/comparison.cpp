#include "expr/comparison.h"

#include "pg/memory.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_proc.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

Ordering look_up_ordering(Oid operator_oid, Oid left_type) {
    Oid family = lookup_type_cache(left_type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
    if (!OidIsValid(family) || op_volatile(operator_oid) != PROVOLATILE_IMMUTABLE)
        return {};
    if (int strategy = get_op_opfamily_strategy(operator_oid, family))
        return {family, strategy};
    Oid negator = get_negator(operator_oid);
    if (OidIsValid(negator) && get_op_opfamily_strategy(negator, family) == BTEqualStrategyNumber)
        return {family, not_equal_strategy};
    return {};
}

} // namespace

Ordering ordering_of(Oid operator_oid, Oid left_type) {
    if (operator_oid >= FirstGenbkiObjectId || left_type >= FirstGenbkiObjectId)
        return look_up_ordering(operator_oid, left_type);
    // The matcher asks about the same few built-in operators over and over.
    static struct {
        Oid operator_oid;
        Oid left_type;
        Ordering ordering;
    } recent[64];
    auto &slot = recent[operator_oid % std::size(recent)];
    if (slot.operator_oid != operator_oid || slot.left_type != left_type)
        slot = {operator_oid, left_type, look_up_ordering(operator_oid, left_type)};
    return slot.ordering;
}

std::optional<Comparison> as_comparison(const Node *condition) {
    auto *op = as<OpExpr>(condition);
    if (op == nullptr || op->opresulttype != BOOLOID || list_length(op->args) != 2)
        return std::nullopt;
    Ordering ordering = ordering_of(op->opno, exprType(first(op->args)));
    if (ordering.strategy == 0)
        return std::nullopt;
    auto bare = [&](Node *operand) {
        if (ordering.family == INTEGER_BTREE_FAM_OID)
            while (Node *narrow = widened_integer(operand))
                operand = narrow;
        // A relabelling into another family, as of varchar to char, changes what is equal.
        Node *inner = without_relabelling(operand);
        bool same_order = inner == operand ||
                          lookup_type_cache(exprType(inner), TYPECACHE_BTREE_OPFAMILY)->btree_opf ==
                              ordering.family;
        return same_order ? inner : operand;
    };
    return Comparison{bare(first(op->args)), bare(second(op->args)), ordering.strategy,
                      ordering.family, op->inputcollid};
}

Node *without_relabelling(const Node *expression) {
    while (auto *relabel = as<RelabelType>(expression))
        expression = as_node(relabel->arg);
    return as_node(expression);
}

Node *widened_integer(const Node *expression) {
    auto *cast = as<FuncExpr>(expression);
    switch (cast != nullptr ? cast->funcid : InvalidOid) {
    case F_INT4_INT2:
    case F_INT8_INT2:
    case F_INT8_INT4:
    case F_NUMERIC_INT2:
    case F_NUMERIC_INT4:
    case F_NUMERIC_INT8:
        return first(cast->args);
    default:
        return nullptr;
    }
}

int64 integer_value(const Const *constant) {
    return constant->constlen == 2   ? DatumGetInt16(constant->constvalue)
           : constant->constlen == 4 ? DatumGetInt32(constant->constvalue)
                                     : DatumGetInt64(constant->constvalue);
}

} // namespace mvrewrite
