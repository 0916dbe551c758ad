#include "expr/value_set.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "pg/walk.h"

extern "C" {
#include "access/nbtree.h"
#include "catalog/pg_opfamily.h"
#include "utils/date.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

// `x::numeric > 2.6` is about the integer x.
Subject subject_in(const Comparison &test) {
    if (Node *integer = exprType(test.left) == NUMERICOID ? widened_integer(test.left) : nullptr)
        return {integer, INTEGER_BTREE_FAM_OID, InvalidOid};
    return {test.left, test.family, test.collation};
}

// The comparison that an IN list makes with each element, or that IS DISTINCT FROM negates.
std::optional<Comparison> comparison_in(const Node *condition) {
    OpExpr op{};
    if (auto *list = as<ScalarArrayOpExpr>(condition)) {
        op.opno = list->opno;
        op.inputcollid = list->inputcollid;
        op.args = list->args;
    } else if (IsA(condition, DistinctExpr) || is<OpExpr>(condition)) {
        op = *reinterpret_cast<const OpExpr *>(condition);
    } else {
        return std::nullopt;
    }
    op.xpr.type = T_OpExpr;
    op.opresulttype = exprType(condition);
    auto test = as_comparison(as_node(&op));
    return test && is<Const>(test->right) ? test : std::nullopt;
}

bool is_scalar_null_test(const Node *condition) {
    return is<NullTest>(condition) && !as<NullTest>(condition)->argisrow;
}

} // namespace

std::optional<Subject> subject_of(const Node *condition) {
    check_stack_depth();
    if (auto test = comparison_in(condition))
        return subject_in(*test);
    if (is_scalar_null_test(condition))
        return Subject{without_relabelling(as_node(as<NullTest>(condition)->arg)), InvalidOid,
                       InvalidOid};
    if (auto *test = as<BooleanTest>(condition))
        return subject_of(as_node(test->arg));
    if (auto *operation = as<BoolExpr>(condition)) {
        std::optional<Subject> found;
        for (Node *operand : each(operation->args))
            if (!found || !OidIsValid(found->family))
                found = subject_of(operand);
        return found;
    }
    return Subject{as_node(condition), BOOL_BTREE_FAM_OID, InvalidOid};
}

class ValueSetBuilder {
public:
    const Subject &subject;
    FunctionRef<bool(const Node *)> is_subject;

    ValueSet passing(const Node *condition) const {
        check_stack_depth();
        if (is<Const>(condition))
            return {subject, is_true(condition)};
        if (auto *operation = as<BoolExpr>(condition)) {
            if (operation->boolop == NOT_EXPR)
                return failing(first(operation->args));
            return all(0, list_length(operation->args), operation->boolop == OR_EXPR,
                       [&](int i) { return passing(nth(operation->args, i)); });
        }
        if (auto *test = as<BooleanTest>(condition))
            return boolean_test(test);
        if (is_scalar_null_test(condition) &&
            is_subject(without_relabelling(as_node(as<NullTest>(condition)->arg))))
            return as<NullTest>(condition)->nulltesttype == IS_NULL ? only_null()
                                                                    : only_null().complement();
        if (auto test = comparison_in(condition)) {
            Subject own = subject_in(*test);
            if (own.family == subject.family && own.collation == subject.collation &&
                is_subject(own.expression))
                return compared(condition, test->strategy, as<Const>(test->right));
        }
        if (subject.family == BOOL_BTREE_FAM_OID && is_subject(condition))
            return range(BTGreaterStrategyNumber, as<Const>(bool_const(false)));
        return unknown();
    }

private:
    ValueSet unknown() const {
        ValueSet result(subject, true);
        result.exact_ = false;
        return result;
    }

    ValueSet only_null() const {
        ValueSet result(subject, false);
        result.null_ = true;
        return result;
    }

    ValueSet failing(const Node *condition) const {
        if (IsA(condition, DistinctExpr))
            return passing(condition).complement();
        if (subject.family == BOOL_BTREE_FAM_OID && is_subject(condition))
            return range(BTLessStrategyNumber, as<Const>(bool_const(true)));
        Node *negation = negate_clause(as_node(condition));
        return is_notclause(negation) ? unknown() : passing(negation);
    }

    ValueSet boolean_test(const BooleanTest *test) const {
        Node *operand = as_node(test->arg);
        switch (test->booltesttype) {
        case IS_TRUE:
            return passing(operand);
        case IS_NOT_TRUE:
            return passing(operand).complement();
        case IS_FALSE:
            return failing(operand);
        case IS_NOT_FALSE:
            return failing(operand).complement();
        default:
            ValueSet known = passing(operand).combined(failing(operand), true);
            return test->booltesttype == IS_UNKNOWN ? known.complement() : known;
        }
    }

    // Halving keeps a list of ten thousand items at n log n.
    ValueSet all(int from, int to, bool either, FunctionRef<ValueSet(int)> item) const {
        CHECK_FOR_INTERRUPTS();
        if (to - from <= 1)
            return from == to ? ValueSet(subject, !either) : item(from);
        int middle = from + (to - from) / 2;
        return all(from, middle, either, item).combined(all(middle, to, either, item), either);
    }

    ValueSet compared(const Node *condition, int strategy, const Const *constant) const {
        if (IsA(condition, DistinctExpr))
            return (constant->constisnull ? only_null() : range(strategy, constant)).complement();
        auto *list = as<ScalarArrayOpExpr>(condition);
        if (list == nullptr || constant->constisnull)
            return range(strategy, constant);
        List *elements = array_elements(constant);
        return all(0, list_length(elements), list->useOr,
                   [&](int i) { return range(strategy, nth<Const>(elements, i)); });
    }

    ValueSet range(int strategy, const Const *constant) const {
        ValueSet result(subject, false);
        if (constant->constisnull)
            return result;
        std::optional<ValueSet::Cut> before = cut(constant, false);
        std::optional<ValueSet::Cut> after = cut(constant, true);
        if (!before || !after)
            return unknown();
        result.from_start_ = strategy < BTEqualStrategyNumber || strategy == not_equal_strategy;
        if (strategy == BTLessStrategyNumber || strategy == BTGreaterEqualStrategyNumber)
            result.cuts_ = {*before};
        else if (strategy == BTLessEqualStrategyNumber || strategy == BTGreaterStrategyNumber)
            result.cuts_ = {*after};
        else if (before->constant != nullptr || before->number != after->number)
            result.cuts_ = {*before, *after};
        return result;
    }

    std::optional<ValueSet::Cut> cut(const Const *constant, bool after) const {
        Oid type = getBaseType(constant->consttype);
        int128 number = 0;
        int128 step = 1;
        if (type == NUMERICOID && subject.family == INTEGER_BTREE_FAM_OID) {
            Node *whole =
                call(after ? F_FLOOR_NUMERIC : F_CEIL_NUMERIC, list_of(as_node(constant)));
            const Const *integer = try_evaluate(cast_to(INT8OID, whole));
            if (integer == nullptr)
                return std::nullopt;
            number = integer_value(integer);
        } else if (type == BOOLOID) {
            number = DatumGetBool(constant->constvalue) ? 1 : 0;
        } else if (is_integer(type)) {
            number = integer_value(constant);
        } else if (type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID) {
            number = microseconds(constant, type);
            step = getBaseType(exprType(subject.expression)) == DATEOID ? USECS_PER_DAY : 1;
        } else {
            return ValueSet::Cut{0, constant, after};
        }
        // The first multiple of the step at or after the place.
        number += after ? 1 : 0;
        return ValueSet::Cut{number + (step - number % step) % step};
    }

    // The infinities of both types go to the same whole day, beyond every date.
    static int128 microseconds(const Const *constant, Oid type) {
        int64 value = integer_value(constant);
        if (type == DATEOID)
            return int128{value} * USECS_PER_DAY;
        return !TIMESTAMP_NOT_FINITE(value)
                   ? value
                   : int128{value < 0 ? DATEVAL_NOBEGIN : DATEVAL_NOEND} * USECS_PER_DAY;
    }
};

ValueSet ValueSet::passing(const Node *condition, const Subject &subject,
                           FunctionRef<bool(const Node *)> is_subject) {
    return ValueSetBuilder{subject, is_subject}.passing(condition);
}

int ValueSet::compare(const Cut &a, const Cut &b) const {
    if (a.constant == nullptr)
        return a.number < b.number ? -1 : a.number > b.number ? 1 : 0;
    constexpr int wanted = TYPECACHE_BTREE_OPFAMILY | TYPECACHE_CMP_PROC_FINFO;
    TypeCacheEntry *left = lookup_type_cache(a.constant->consttype, wanted);
    Datum order = 0;
    if (a.constant->consttype == b.constant->consttype) {
        order = FunctionCall2Coll(&left->cmp_proc_finfo, subject_.collation, a.constant->constvalue,
                                  b.constant->constvalue);
    } else {
        Oid right = lookup_type_cache(b.constant->consttype, wanted)->btree_opintype;
        order = OidFunctionCall2Coll(
            get_opfamily_proc(subject_.family, left->btree_opintype, right, BTORDER_PROC),
            subject_.collation, a.constant->constvalue, b.constant->constvalue);
    }
    return DatumGetInt32(order) != 0 ? DatumGetInt32(order) : int{a.after} - int{b.after};
}

// Of a set that may hold too much, nothing is known.
ValueSet ValueSet::complement() const {
    ValueSet result(subject_, true);
    result.exact_ = exact_;
    if (exact_) {
        result.from_start_ = !from_start_;
        result.cuts_ = cuts_;
        result.null_ = !null_;
    }
    return result;
}

ValueSet ValueSet::combined(const ValueSet &other, bool either) const {
    auto both = [&](bool a, bool b) { return either ? a || b : a && b; };
    bool in_a = from_start_;
    bool in_b = other.from_start_;
    ValueSet result(subject_, both(in_a, in_b));
    result.null_ = both(null_, other.null_);
    result.exact_ = exact_ && other.exact_;
    bool inside = result.from_start_;
    auto a = cuts_.begin();
    auto b = other.cuts_.begin();
    while (a != cuts_.end() || b != other.cuts_.end()) {
        int order = a == cuts_.end() ? 1 : b == other.cuts_.end() ? -1 : compare(*a, *b);
        const Cut &cut = order <= 0 ? *a : *b;
        if (order <= 0)
            in_a = !in_a, ++a;
        if (order >= 0)
            in_b = !in_b, ++b;
        if (both(in_a, in_b) != std::exchange(inside, both(in_a, in_b)))
            result.cuts_.push_back(cut);
    }
    return result;
}

} // namespace mvrewrite
