#include "expr/failure.h"

#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "parser/parse_coerce.h"
}

namespace mvrewrite {
namespace {

using enum Failure;

Failure never_if(bool condition) {
    return condition ? Never : Everyday;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

TYPCATEGORY category_of(const Node *expression) {
    return TypeCategory(exprType(expression));
}

bool is_constant(const Node *expression) {
    return try_evaluate(expression) != nullptr;
}

// Empty unless the expression is a constant.
std::string_view constant_text(const Node *expression) {
    const Const *value = try_evaluate(expression);
    if (value == nullptr || value->constisnull)
        return {};
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(value->consttype, &output, &is_varlena);
    return OidOutputFunctionCall(output, value->constvalue);
}

bool is_zero(std::string_view number) {
    return !number.empty() && number.find_first_not_of("-0.") == std::string_view::npos;
}

// Null for a type that is not needed.
Const *some_value(Oid type) {
    Const *value = makeNullConst(type, -1, InvalidOid);
    value->constisnull = false;
    if (type != TEXTOID && type != NUMERICOID && type != INTERVALOID)
        return value->constbyval ? value : nullptr;
    Oid input = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &input, &parameter);
    value->constvalue = OidInputFunctionCall(input, pstrdup("0"), parameter, -1);
    return value;
}

// For a function that, if it accepts its other arguments (a unit, a zone, a format, a length) with
// one value at `position`, accepts them with any.
Failure by_trial(const FuncExpr *function, int position) {
    FuncExpr *trial = deep_copy(function);
    Oid type = exprType(nth(function->args, position));
    if (trial->funcid == F_DATE_PART_TEXT_DATE) { // which is written in SQL
        trial->funcid = F_DATE_PART_TEXT_TIMESTAMP;
        type = TIMESTAMPOID;
    }
    Const *value = some_value(type);
    lfirst(list_nth_cell(trial->args, position)) = value;
    return never_if(value != nullptr && is_constant(as_node(trial)));
}

// A cast between numbers or between times is named after its result.
Failure of_conversion(const FuncExpr *function) {
    Oid from = exprType(first(function->args));
    Oid to = function->funcresulttype;
    if (TypeCategory(from) == TYPCATEGORY_DATETIME && TypeCategory(to) == TYPCATEGORY_DATETIME)
        return Never;
    if (to != FLOAT4OID && to != FLOAT8OID)
        return never_if(to == NUMERICOID && list_length(function->args) == 1 &&
                        (from == FLOAT4OID || from == FLOAT8OID));
    return from == NUMERICOID || from == FLOAT8OID ? Overflow : never_if(is_integer(from));
}

// As extract(month FROM t), which is NULL for an infinite time; its year is infinite.
bool is_small_field(const Node *number) {
    auto *call = as<FuncExpr>(number);
    return call != nullptr && call->funcid < FirstGenbkiObjectId &&
           is_one_of(get_func_name(call->funcid), {"extract", "date_part"}) &&
           category_of(second(call->args)) == TYPCATEGORY_DATETIME &&
           is_one_of(constant_text(first(call->args)),
                     {"quarter", "month", "week", "day", "doy", "dow", "isodow", "hour", "minute",
                      "second"});
}

Failure of_function(const FuncExpr *function) {
    if (function->args == NIL)
        return Everyday;
    std::string_view name = get_func_name(function->funcid);
    const Node *operand = first(function->args);
    if (is_one_of(name, {"date_trunc", "date_bin", "date_part", "extract"}))
        return by_trial(function, 1);
    if (name == "timezone")
        return by_trial(function, list_length(function->args) - 1);
    if (is_one_of(name, {"round", "trunc"}) && list_length(function->args) == 1)
        return Never;
    if (is_one_of(name, {"round", "trunc", "split_part", "substr"}) ||
        (name == "to_char" && category_of(operand) == TYPCATEGORY_DATETIME) ||
        function->funcid == F_SUBSTRING_TEXT_INT4 || function->funcid == F_SUBSTRING_TEXT_INT4_INT4)
        return by_trial(function, 0);
    if (is_one_of(name, {"date", "time", "timetz", "timestamp", "timestamptz", "float4", "float8",
                         "numeric"}))
        return of_conversion(function);
    if (is_one_of(name, {"int2", "int4", "int8"}))
        return never_if(is_small_field(operand));
    if (is_one_of(name, {"varchar", "bpchar"})) // which then cuts a long string
        return never_if(function->funcformat == COERCE_EXPLICIT_CAST);
    if (name == "abs")
        return is_integer(function->funcresulttype) ? Overflow : Never;
    if (is_one_of(name, {"length", "char_length", "btrim", "ltrim", "rtrim", "left", "right",
                         "replace", "md5", "initcap"}))
        return never_if(category_of(operand) == TYPCATEGORY_STRING);
    return never_if(is_one_of(name, {"ceil", "ceiling", "floor", "sign", "isfinite", "concat",
                                     "concat_ws", "cardinality", "jsonb_typeof"}));
}

Failure overflow_of(const OpExpr *operation) {
    return operation->opresulttype == NUMERICOID ? Never : Overflow;
}

Failure of_division(const OpExpr *division) {
    Node *divisor = second(division->args);
    if (Node *guard = strip_implicit_coercions(divisor); IsA(guard, NullIfExpr)) {
        Node *excluded = second(castNode(NullIfExpr, guard)->args);
        return is_zero(constant_text(excluded)) ? overflow_of(division) : Everyday;
    }
    std::string_view number = constant_text(divisor);
    if (number.empty() || is_zero(number) || exprType(divisor) == MONEYOID)
        return Everyday;
    return is_integer(division->opresulttype) && number != "-1" ? Never : overflow_of(division);
}

// As in a / 10 * 10, whose result is no larger than a.
bool undoes_division(const OpExpr *product) {
    auto *quotient = as<OpExpr>(first(product->args));
    return quotient != nullptr && is_integer(product->opresulttype) &&
           quotient->opno < FirstGenbkiObjectId && strcmp(get_opname(quotient->opno), "/") == 0 &&
           equal(second(quotient->args), second(product->args));
}

// Infinity cannot be subtracted from a time, nor cancel another.
Failure of_time_arithmetic(const OpExpr *operation) {
    Node *base = first(operation->args);
    Node *step = second(operation->args);
    if (category_of(step) == TYPCATEGORY_DATETIME ||
        (category_of(base) != TYPCATEGORY_DATETIME && is_constant(base)))
        std::swap(base, step);
    if (category_of(step) == TYPCATEGORY_DATETIME)
        return never_if(operation->opresulttype != INTERVALOID &&
                        operation->opresulttype != INT4OID); // a date and a time of day
    if (is_constant(step) && !constant_text(step).ends_with("infinity"))
        return category_of(base) == TYPCATEGORY_DATETIME ? Never : Overflow;
    bool is_counted = is_integer(exprType(step)) || is<OpExpr>(step); // n, or n * interval '1 day'
    return is_counted ? Overflow : Everyday;
}

Failure of_operator(const OpExpr *operation) {
    std::string_view symbol = get_opname(operation->opno);
    auto takes = [&](TYPCATEGORY category) {
        return any_of(each(operation->args),
                      [&](Node *operand) { return category_of(operand) == category; });
    };
    bool is_binary = list_length(operation->args) == 2;
    if (is_one_of(symbol, {"=", "<>", "<", "<=", ">", ">="}))
        return never_if(!takes(TYPCATEGORY_GEOMETRIC));
    if (is_one_of(symbol, {"+", "-", "*"}) && is_binary &&
        (takes(TYPCATEGORY_DATETIME) || takes(TYPCATEGORY_TIMESPAN)))
        return of_time_arithmetic(operation);
    TYPCATEGORY result = TypeCategory(operation->opresulttype);
    if (result == TYPCATEGORY_NUMERIC || result == TYPCATEGORY_TIMESPAN) {
        if (is_one_of(symbol, {"/", "%"}))
            return of_division(operation);
        if (is_one_of(symbol, {"+", "-", "*"}) && !takes(TYPCATEGORY_NETWORK))
            return symbol == "*" && undoes_division(operation) ? Never : overflow_of(operation);
    }
    if (is_one_of(symbol, {"~~", "~~*", "!~~", "!~~*"})) {
        std::string_view pattern = constant_text(second(operation->args));
        return never_if(!pattern.empty() && !pattern.ends_with('\\') && takes(TYPCATEGORY_STRING) &&
                        get_collation_isdeterministic(operation->inputcollid));
    }
    if (is_one_of(symbol, {"->", "->>", "#>", "#>>", "?", "@>"})) // json is parsed only now
        return never_if(exprType(first(operation->args)) == JSONBOID);
    return never_if(symbol == "||" && operation->opresulttype == TEXTOID);
}

Failure of_aggregate(const Aggref *call) {
    std::string_view name = get_func_name(call->aggfnoid);
    if (is_one_of(name, {"sum", "avg", "corr", "variance"}) || name.starts_with("stddev") ||
        name.starts_with("var_") || name.starts_with("covar_") || name.starts_with("regr_"))
        return Overflow;
    if (name.starts_with("bit_"))
        return never_if(is_integer(call->aggtype));
    if (name.starts_with("percentile_"))
        return never_if(is_constant(first(call->aggdirectargs)));
    return never_if(call->aggfnoid == F_ARRAY_AGG_ANYNONARRAY ||
                    is_one_of(name, {"count", "min", "max", "bool_and", "bool_or", "every", "mode",
                                     "any_value", "string_agg", "json_agg", "jsonb_agg"}));
}

} // namespace

Failure own_failure(const Node *node) {
    if (!may_raise_itself(node) || !may_raise_by_row(node))
        return Never;
    switch (nodeTag(node)) {
    case T_OpExpr:
    case T_NullIfExpr:
    case T_DistinctExpr: {
        const auto *operation = reinterpret_cast<const OpExpr *>(node);
        return operation->opno < FirstGenbkiObjectId ? of_operator(operation) : Everyday;
    }
    case T_FuncExpr:
        return as<FuncExpr>(node)->funcid < FirstGenbkiObjectId ? of_function(as<FuncExpr>(node))
                                                                : Everyday;
    case T_Aggref:
        return as<Aggref>(node)->aggfnoid < FirstGenbkiObjectId ? of_aggregate(as<Aggref>(node))
                                                                : Everyday;
    case T_CoerceViaIO:
        return never_if(exprType(node) == TEXTOID &&
                        exprType(as_node(as<CoerceViaIO>(node)->arg)) < FirstGenbkiObjectId);
    case T_MinMaxExpr:
    case T_TargetEntry:
        return Never;
    default:
        return Everyday;
    }
}

Failure worst_failure(const Node *tree) {
    Failure worst = Never;
    any_at_level(tree, [&](Node *node) {
        worst = std::max(worst, own_failure(node));
        return worst == Everyday;
    });
    return worst;
}

} // namespace mvrewrite
