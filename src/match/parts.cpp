// The parts of match/totals.h: an aggregate over the table rows behind one row of the view.
#include "match/totals.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/fold.h"

extern "C" {
#include "access/transam.h"
}

namespace mvrewrite {
namespace {

bool is_exact(Oid type) {
    return is_integer(type) || type == NUMERICOID;
}

// The type in which parts of a sum are combined: numeric cannot overflow.
Oid part_type(const Node *argument) {
    return is_exact(exprType(argument)) ? NUMERICOID : exprType(argument);
}

Node *as_part_of(const Node *argument, Node *part) {
    return part ? cast_to(part_type(argument), part) : nullptr;
}

List *with(const List *conditions, Node *another) {
    return list_concat_copy(conditions, conjuncts_of(another));
}

const char *text_of(const Const *constant) {
    Oid output = InvalidOid;
    bool varlena = false;
    getTypeOutputInfo(constant->consttype, &output, &varlena);
    return OidOutputFunctionCall(output, constant->constvalue);
}

int bits_of_integer(Node *operand) {
    Oid type = exprType(without_widening(operand));
    auto *constant = as<Const>(operand);
    if (constant != nullptr && is_integer(type) && !constant->constisnull &&
        integer_value(constant) == static_cast<int16>(integer_value(constant)))
        return 16;
    return type == INT2OID ? 16 : type == INT4OID ? 32 : 64;
}

// '+', '-' or '*' of built-in exact numbers that cannot overflow, or 0. Splitting a + b of two
// integers would answer where the query itself fails.
char exact_operator(const Node *expression) {
    auto *operation = as<OpExpr>(expression);
    if (!operation || operation->opno >= FirstGenbkiObjectId || list_length(operation->args) != 2 ||
        !is_exact(operation->opresulttype) ||
        !all_of(each(operation->args), [](Node *operand) { return is_exact(exprType(operand)); }))
        return 0;
    std::string_view name = get_opname(operation->opno);
    return name == "+" || name == "-" || name == "*" ? name[0] : 0;
}

bool cannot_overflow(const OpExpr *operation) {
    int widest =
        std::max(bits_of_integer(first(operation->args)), bits_of_integer(second(operation->args)));
    return operation->opresulttype == NUMERICOID ||
           2 * widest <= 8 * get_typlen(operation->opresulttype);
}

// Infinity times a sum is not the sum of the products, and only a bare numeric can hold it.
bool is_finite(const Node *factor) {
    Node *bare = without_widening(as_node(factor));
    if (auto *constant = as<Const>(bare))
        return constant->constisnull || strchr(text_of(constant), 'I') == nullptr;
    return is_integer(exprType(bare)) || exprTypmod(bare) >= 0;
}

// The operand of a cast that only allows a numeric more digits before its point.
Node *widened_numeric(const Node *expression) {
    auto *cast = as<FuncExpr>(expression);
    int32 from =
        cast && cast->funcid == F_NUMERIC_NUMERIC_INT4 ? exprTypmod(first(cast->args)) : -1;
    int32 to = from >= 0 ? exprTypmod(expression) : -1;
    // A typmod has the scale in its lower half.
    return from >= 0 && to >= from && static_cast<uint16>(from) == static_cast<uint16>(to)
               ? first(cast->args)
               : nullptr;
}

Node *add_parts(Node *a, Node *b) {
    Node *result = coalesce(infix(a, "+", b), a);
    as<CoalesceExpr>(result)->args = lappend(as<CoalesceExpr>(result)->args, b);
    return result;
}

CaseExpr *as_choice(Node *argument) {
    auto *first_known = as<CoalesceExpr>(argument);
    if (first_known == nullptr || list_length(first_known->args) != 2)
        return is<CaseExpr>(argument) && !as<CaseExpr>(argument)->arg ? as<CaseExpr>(argument)
                                                                      : nullptr;
    return as<CaseExpr>(case_when(is_not_null(first(first_known->args)), first(first_known->args),
                                  second(first_known->args)));
}

// Such a test must not be put to the groups that the aggregate's FILTER leaves out.
bool has_risky_test(const CaseExpr *choice) {
    return any_of(each<CaseWhen>(choice->args),
                  [](const CaseWhen *arm) { return may_raise_by_row(as_node(arm->expr)); });
}

} // namespace

Node *is_not_null(Node *argument) {
    return null_test(IS_NOT_NULL, without_widening(argument));
}

Node *without_widening(Node *argument) {
    if (Node *bare = without_relabelling(argument);
        exprType(bare) == exprType(argument) && !OidIsValid(exprCollation(bare)))
        argument = bare;
    while (Node *narrow = widened_integer(argument))
        argument = narrow;
    Node *narrow = widened_numeric(argument);
    return narrow != nullptr ? without_widening(narrow) : argument;
}

// A zero that leaves the scale of a sum as it is, unlike 0.000.
bool is_zero(const Node *expression) {
    auto *constant = as<Const>(expression);
    return constant && !constant->constisnull && OidIsValid(sum_function(constant->consttype)) &&
           strcmp(text_of(constant), "0") == 0;
}

Node *Totals::computed(Node *expression) {
    return columns_.compute(expression, scope_);
}

Node *Totals::only_if(List *conditions, Node *part) {
    if (conditions == NIL || part == nullptr)
        return part;
    Node *test = computed(all_true(conditions));
    assumed_.techniques.add(Technique::split_aggregate, test != nullptr);
    return test != nullptr ? case_when(test, part) : nullptr;
}

bool Totals::counts_padded_rows(const List *conditions) const {
    return scope_.padded && !rejects_padding(conditions, alignment_.mapped);
}

Node *Totals::stored(AggregateKind kind, const Aggref *call, Node *argument, List *conditions,
                     bool null_as_zero) {
    if (argument != nullptr && counts_padded_rows(with(conditions, is_not_null(argument))))
        return nullptr;
    Node *found = nullptr;
    for (const Stored &column : stored_) {
        if (column.kind != kind || !same(argument, column.argument, scope_.classes) ||
            (call && (call->aggfnoid != column.call->aggfnoid ||
                      call->inputcollid != column.call->inputcollid)))
            continue;
        // The column must count every row that is wanted, and a test of the keys do the rest.
        List *rest = NIL;
        if (!same(conditions, column.conditions, scope_.classes)) {
            List *implicit = argument ? list_of(is_not_null(argument)) : NIL;
            if (column.conditions != NIL &&
                !alignment_.rows.with(list_concat_copy(conditions, implicit))
                     .imply_all(column.conditions))
                continue;
            Rows counted = alignment_.rows.with(list_concat_copy(column.conditions, implicit));
            rest = filtered(conditions, [&](Node *condition) { return !counted.imply(condition); });
        }
        Node *part = column.value;
        if (column.zero_for_null && !null_as_zero) {
            bool has_values = column.conditions == NIL && alignment_.rows.never_null(argument);
            Node *values =
                has_values ? nullptr : count(with(column.conditions, is_not_null(argument)));
            assumes_rows_ |= has_values;
            part = has_values ? part
                   : values
                       ? case_when(comparison(BTGreaterStrategyNumber, values, int8_const(0)), part)
                       : nullptr;
        }
        Node *untested = part;
        part = only_if(rest, part);
        // The conditions that the column took over may be what keeps the rest from failing.
        if (part && list_length(rest) < list_length(conditions) &&
            may_raise_by_row(as_node(rest))) {
            if (column.zero_for_null && null_as_zero)
                continue;
            part = case_when(kind == AggregateKind::Count
                                 ? comparison(BTGreaterStrategyNumber, untested, int8_const(0))
                                 : null_test(IS_NOT_NULL, untested),
                             part);
        }
        if (part == nullptr || !columns_.use(as_node(column.call)))
            continue;
        if (rest == NIL)
            return part;
        found = found ? found : part;
    }
    return found;
}

// count(*) FILTER (WHERE x IS NULL) = count(*) - count(x)
Node *Totals::count_of_nulls(List *conditions) {
    for (Node *condition : each(conditions)) {
        auto *test = as<NullTest>(condition);
        if (test == nullptr || test->nulltesttype != IS_NULL || test->argisrow ||
            may_raise_by_row(as_node(conditions)))
            continue;
        List *others = list_delete_ptr(list_copy(conditions), condition);
        Node *all = stored(AggregateKind::Count, nullptr, nullptr, others);
        Node *known = all ? stored(AggregateKind::Count, nullptr, nullptr,
                                   with(others, is_not_null(as_node(test->arg))))
                          : nullptr;
        if (known != nullptr)
            return infix(all, "-", coalesce(known, int8_const(0)));
    }
    return nullptr;
}

// A padded row is one row of the join, with no row of the view behind it.
Node *Totals::count(List *conditions) {
    if (!counts_padded_rows(conditions)) {
        Node *part = stored(AggregateKind::Count, nullptr, nullptr, conditions);
        return part != nullptr ? part : count_of_nulls(conditions);
    }
    Node *rows = row_count();
    assumes_rows_ = true;
    return rows != nullptr ? only_if(conditions, coalesce(rows, int8_const(1))) : nullptr;
}

Node *Totals::sum(Node *argument, List *conditions, bool null_as_zero) {
    check_stack_depth();
    argument = without_widening(argument);
    if (Node *part = stored(AggregateKind::Sum, nullptr, argument, conditions, null_as_zero))
        return part;
    if (Node *value = computed(argument))
        return sum_of_key(value, conditions);
    Node *part = nullptr;
    auto *cast = as<FuncExpr>(argument);
    if (CaseExpr *choice = as_choice(argument))
        part = sum_of_choice(choice, conditions);
    else if (exact_operator(argument) != 0 && cannot_overflow(as<OpExpr>(argument)))
        part = sum_of_arithmetic(as<OpExpr>(argument), conditions);
    else if (is<OpExpr>(argument) && as<OpExpr>(argument)->opfuncid == F_NUMERIC_UMINUS)
        part = sum_of_opposite(first(as<OpExpr>(argument)->args), conditions, null_as_zero);
    else if (cast && (cast->funcid == F_FLOAT8_INT2 || cast->funcid == F_FLOAT8_INT4 ||
                      cast->funcid == F_FLOAT8_INT8 ||
                      (cast->funcid == F_FLOAT8_NUMERIC && exprTypmod(first(cast->args)) >= 0)))
        part = as_part_of(argument, sum(first(cast->args), conditions, null_as_zero));
    assumed_.techniques.add(Technique::split_aggregate, part != nullptr);
    return part;
}

Node *Totals::sum_of_opposite(Node *operand, List *conditions, bool null_as_zero) {
    Node *part = as_part_of(operand, sum(operand, conditions, null_as_zero));
    return part != nullptr ? call(F_NUMERIC_UMINUS, list_of(part)) : nullptr;
}

// A value that is the same in n rows adds up to n times itself.
Node *Totals::sum_of_key(Node *value, List *conditions) {
    assumes_rows_ = true;
    if (Node *part = is_null(value) || is_zero(value) ? only_if(conditions, value) : nullptr)
        return part;
    Oid type = part_type(value);
    Node *rows = type == NUMERICOID || type == FLOAT8OID ? count(conditions) : nullptr;
    if (rows == nullptr)
        return nullptr;
    assumed_.techniques.add(Technique::aggregate_keys);
    auto *constant = as<Const>(value);
    bool is_one = constant && !constant->constisnull && is_integer(constant->consttype) &&
                  integer_value(constant) == 1;
    Node *product = is_one ? rows : infix(cast_to(type, value), "*", cast_to(type, rows));
    return conditions == NIL
               ? product
               : case_when(comparison(BTGreaterStrategyNumber, rows, int8_const(0)), product);
}

// A CASE whose tests read only keys takes the same arm for all rows of a group.
Node *Totals::per_arm(const CaseExpr *choice, FunctionRef<Node *(Node *)> part_of) {
    Node *result = part_of(as_node(choice->defresult));
    for (int i = list_length(choice->args) - 1; i >= 0 && result != nullptr; i--) {
        auto *arm = nth<CaseWhen>(choice->args, i);
        Node *test = computed(as_node(arm->expr));
        Node *part = test != nullptr ? part_of(as_node(arm->result)) : nullptr;
        result = part != nullptr ? case_when(test, part, result) : nullptr;
    }
    return result;
}

Node *Totals::sum_of_choice(const CaseExpr *choice, List *conditions) {
    Node *whole = as_node(choice);
    if (Node *part = only_if(
            has_risky_test(choice) ? conditions : NIL,
            per_arm(choice, [&](Node *arm) { return as_part_of(whole, sum(arm, conditions)); })))
        return part;
    // Otherwise each arm needs a stored aggregate with its test as FILTER. An arm that is 0 needs
    // none if the whole is never NULL: it can only turn a sum of no rows into 0.
    bool skips_zeros =
        !scope_.padded && alignment_.rows.never_null(whole) && computed(all_true(conditions));
    Node *result = nullptr;
    Node *zero = nullptr;
    List *reached = conditions;
    for (int i = 0; i <= list_length(choice->args); i++) {
        auto *arm = i < list_length(choice->args) ? nth<CaseWhen>(choice->args, i) : nullptr;
        Node *value = as_node(arm ? arm->result : choice->defresult);
        if (skips_zeros && is_zero(value)) {
            zero = as_part_of(whole, value);
        } else if (!is_null(value)) {
            Node *part =
                as_part_of(whole, sum(value, arm ? with(reached, as_node(arm->expr)) : reached));
            if (part == nullptr)
                return nullptr;
            result = result != nullptr ? add_parts(result, part) : part;
        }
        if (arm != nullptr)
            reached = with(reached, boolean_test(IS_NOT_TRUE, as_node(arm->expr)));
    }
    assumes_rows_ |= zero != nullptr;
    return zero && result ? only_if(conditions, coalesce(result, zero)) : result;
}

// sum(a + b) = sum(a) + sum(b) over the rows where neither is NULL; sum(k * a) = k * sum(a).
Node *Totals::sum_of_arithmetic(const OpExpr *operation, List *conditions) {
    Node *left = first(operation->args);
    Node *right = second(operation->args);
    auto part = [&](Node *operand, Node *other) {
        Node *known = is_not_null(other);
        bool always = !scope_.padded && alignment_.rows.imply(known);
        return as_part_of(operand, sum(operand, always ? conditions : with(conditions, known)));
    };
    char symbol[] = {exact_operator(as_node(operation)), '\0'};
    if (symbol[0] != '*') {
        Node *a = part(left, right);
        Node *b = a != nullptr ? part(right, left) : nullptr;
        return b != nullptr ? infix(a, symbol, b) : nullptr;
    }
    for (auto [factor, other] : {std::pair(left, right), std::pair(right, left)}) {
        Node *value = is_finite(factor) ? computed(factor) : nullptr;
        if (Node *rest = value ? as_part_of(other, sum(other, conditions)) : nullptr) {
            Node *product = infix(cast_to(NUMERICOID, value), "*", rest);
            return may_raise(value) ? case_when(null_test(IS_NOT_NULL, rest), product) : product;
        }
    }
    return nullptr;
}

Node *Totals::sum_of_squares(Node *argument, List *conditions) {
    argument = without_widening(argument);
    for (const Stored &column : stored_)
        if (column.kind == AggregateKind::Sum && exact_operator(column.argument) == '*' &&
            all_of(each(as<OpExpr>(column.argument)->args), [&](Node *factor) {
                return same(argument, without_widening(factor), scope_.classes);
            }))
            if (Node *part = stored(AggregateKind::Sum, nullptr, column.argument, conditions)) {
                if (may_raise_by_row(column.argument)) // the variance itself never overflows
                    add_guard(assumed_.guards, {.kind = GuardKind::AsStored,
                                                .relation = alignment_.request.view.view,
                                                .detail = column.argument});
                return part;
            }
    Node *value = computed(cast_to(NUMERICOID, argument));
    return value != nullptr ? sum_of_key(infix(value, "*", value), conditions) : nullptr;
}

Node *Totals::extreme(const Aggref *call, Node *argument, List *conditions) {
    check_stack_depth();
    if (Node *part = stored(AggregateKind::Extreme, call, argument, conditions))
        return labelled_like(as_node(call), part);
    if (Node *value = columns_.compute_equal(argument, scope_)) {
        assumes_rows_ = true;
        assumed_.techniques.add(Technique::aggregate_keys);
        return only_if(conditions, labelled_like(as_node(call), value));
    }
    CaseExpr *choice = as_choice(argument);
    if (choice == nullptr)
        return nullptr;
    return only_if(has_risky_test(choice) ? conditions : NIL,
                   per_arm(choice, [&](Node *arm) { return extreme(call, arm, conditions); }));
}

} // namespace mvrewrite
