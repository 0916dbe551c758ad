#include "rewrite/source/partial_functions.h"

#include "expr/evaluate.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "parser/parse_coerce.h"
}

namespace mvrewrite {
namespace {

bool is_about_time(const Node *operand) {
    TYPCATEGORY category = TypeCategory(exprType(operand));
    return category == TYPCATEGORY_DATETIME || category == TYPCATEGORY_TIMESPAN;
}

// A constant zero would have failed the refresh already; NULLIF is how users rule it out.
bool is_safe_divisor(Node *divisor) {
    return is<Const>(divisor) || IsA(strip_implicit_coercions(divisor), NullIfExpr);
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

bool fails_only_on_overflow(const OpExpr *operation) {
    const char *symbol = get_opname(operation->opno);
    return is_one_of(symbol, {"/", "%"})
               ? is_safe_divisor(second(operation->args))
               : is_one_of(symbol, {"+", "-", "*", "||", "=", "->", "->>", "~~", "~~*"});
}

bool fails_only_on_overflow(const FuncExpr *function) {
    return function->funcformat == COERCE_IMPLICIT_CAST ||
           any_of(each(function->args), is_about_time) ||
           is_one_of(get_func_name(function->funcid),
                     {"abs", "btrim", "ceil", "concat", "floor", "left", "length", "right", "round",
                      "trunc"});
}

bool fails_only_on_overflow(const Node *node) {
    switch (nodeTag(node)) {
    case T_OpExpr:
    case T_NullIfExpr:
    case T_DistinctExpr: {
        const auto *operation = reinterpret_cast<const OpExpr *>(node);
        return operation->opno < FirstGenbkiObjectId && fails_only_on_overflow(operation);
    }
    case T_FuncExpr:
        return as<FuncExpr>(node)->funcid < FirstGenbkiObjectId &&
               fails_only_on_overflow(as<FuncExpr>(node));
    case T_Aggref:
        return as<Aggref>(node)->aggfnoid < FirstGenbkiObjectId;
    case T_MinMaxExpr:
    case T_TargetEntry:
        return true;
    default:
        return false;
    }
}

} // namespace

bool has_partial_function(const Node *tree) {
    return any_at_level(tree, [](Node *node) {
        return may_raise_itself(node) && may_raise_by_row(node) && !fails_only_on_overflow(node);
    });
}

} // namespace mvrewrite
