#include "expr/evaluate.h"

#include "expr/comparison.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "optimizer/cost.h"
#include "utils/fmgrtab.h"
}

namespace mvrewrite {
namespace {

bool is_compiled_in(Oid function) {
    return function <= fmgr_last_builtin_oid &&
           fmgr_builtin_oid_index[function] != InvalidOidBuiltinMapping;
}

bool any_function(const Node *node, FunctionRef<bool(Oid)> test) {
    auto callback = [](Oid function, void *context) {
        return (*static_cast<FunctionRef<bool(Oid)> *>(context))(function);
    };
    return check_functions_in_node(as_node(node), callback, &test);
}

// Errors that belong to the expression, unlike a cancel, a conflict or a lack of memory.
bool is_about_the_value(int code) {
    int category = ERRCODE_TO_CATEGORY(code);
    return category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_FEATURE_NOT_SUPPORTED ||
           category == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
           category == ERRCODE_INVALID_SCHEMA_NAME || code == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

bool never_raises(Oid function) {
    switch (function) {
    case F_NUMERIC_ADD: // short of 131072 digits
    case F_NUMERIC_SUB:
    case F_NUMERIC_MUL:
    case F_NUMERIC_UMINUS:
    case F_NUMERIC_INT2:
    case F_NUMERIC_INT4:
    case F_NUMERIC_INT8:
    case F_LOWER_TEXT:
    case F_UPPER_TEXT:
    case F_TEXT_BPCHAR:
    case F_DATE_TIMESTAMP:
    case F_DATE_TIMESTAMPTZ:
        return true;
    default:
        return get_func_leakproof(function);
    }
}

bool calls_nothing(const Node *node) {
    switch (nodeTag(node)) {
    case T_List:
    case T_Const:
    case T_BoolExpr:
    case T_BooleanTest:
    case T_NullTest:
    case T_RelabelType:
    case T_CollateExpr:
    case T_CaseExpr:
    case T_CaseWhen:
    case T_CoalesceExpr:
    case T_ArrayExpr:
        return true;
    default:
        return false;
    }
}

} // namespace

bool can_evaluate_node(const Node *node, bool immutable) {
    switch (nodeTag(node)) {
    case T_ArrayCoerceExpr:
    case T_CaseTestExpr:
        return true;
    case T_SQLValueFunction:
        return !immutable;
    case T_MinMaxExpr:
        return exprType(node) < FirstGenbkiObjectId;
    case T_FuncExpr:
    case T_OpExpr:
    case T_DistinctExpr:
    case T_NullIfExpr:
    case T_ScalarArrayOpExpr:
    case T_CoerceViaIO:
        // Functions on arrays and rows call those of the element types; those that return xml run
        // queries.
        if (auto *function = as<FuncExpr>(node);
            function != nullptr && (function->funcretset || function->funcresulttype == XMLOID))
            return false;
        if (walk_children(node,
                          [](Node *child) {
                              auto foreign = [](Node *operand) {
                                  Oid type = exprType(operand);
                                  return type >= FirstGenbkiObjectId && !type_is_enum(type);
                              };
                              return is<List>(child) ? any_of(each(as<List>(child)), foreign)
                                                     : foreign(child);
                          }) ||
            (exprType(node) >= FirstGenbkiObjectId && !type_is_enum(exprType(node))))
            return false;
        return !any_function(node, [&](Oid function) {
            char volatility =
                is_compiled_in(function) ? func_volatile(function) : PROVOLATILE_VOLATILE;
            return immutable ? volatility != PROVOLATILE_IMMUTABLE
                             : volatility == PROVOLATILE_VOLATILE;
        });
    default:
        return calls_nothing(node);
    }
}

Const *try_evaluate(const Node *expression) {
    if (auto *constant = as<Const>(expression))
        return constant;
    if (any_at_level(expression, [](Node *node) { return !can_evaluate_node(node, false); }))
        return nullptr;
    settings_evaluated |= settings_read_by(expression);
    MemoryContext context = CurrentMemoryContext;
    Expr *volatile result = nullptr;
    PG_TRY();
    {
        // The executor knows no CollateExpr.
        struct {
            Node *operator()(Node *node) const {
                auto *collate = as<CollateExpr>(node);
                return collate ? (*this)(as_node(collate->arg)) : map_children(node, *this);
            }
        } executable;
        result = evaluate_expr(as_expr(executable(as_node(expression))), exprType(expression),
                               exprTypmod(expression), exprCollation(expression));
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        if (!is_about_the_value(geterrcode()))
            PG_RE_THROW();
        FlushErrorState();
    }
    PG_END_TRY();
    return as<Const>(result);
}

bool is_known_at_start(const Node *expression) {
    return !any_at_level(expression, [](Node *node) {
        if (auto *param = as<Param>(node))
            return param->paramkind != PARAM_EXTERN;
        // These read the session's state, which a function in the statement may change.
        if (auto *function = as<FuncExpr>(node);
            function != nullptr && (function->funcid == F_CURRENT_SETTING_TEXT ||
                                    function->funcid == F_CURRENT_SETTING_TEXT_BOOL))
            return true;
        return !can_evaluate_node(node, false);
    });
}

bool may_raise_itself(const Node *node) {
    switch (nodeTag(node)) {
    case T_Var:
    case T_Param:
    case T_SQLValueFunction:
        return false;
    case T_ScalarArrayOpExpr: {
        auto *test = as<ScalarArrayOpExpr>(node);
        if (test->opno < FirstGenbkiObjectId &&
            ordering_of(test->opno, exprType(first(test->args))).strategy != 0)
            return false;
        break;
    }
    case T_OpExpr:
        if (auto ordered = as_comparison(node); ordered && ordered->family < FirstGenbkiObjectId)
            return false;
        break;
    case T_FuncExpr:
    case T_DistinctExpr:
    case T_NullIfExpr:
        break;
    default:
        return !calls_nothing(node);
    }
    return any_function(node, [](Oid function) { return !never_raises(function); });
}

bool may_raise(const Node *expression) {
    return any_at_level(expression, [](Node *node) { return may_raise_itself(node); });
}

bool may_raise_by_row(const Node *expression) {
    return any_at_level(expression, [](Node *node) {
        return may_raise_itself(node) && (is<Aggref>(node) || contain_vars_of_level(node, 0) ||
                                          contain_aggs_of_level(node, 0));
    });
}

Cost cost_to_test(const Node *condition) {
    if (checkExprHasSubLink(as_node(condition)))
        return std::numeric_limits<Cost>::infinity();
    QualCost cost;
    cost_qual_eval_node(&cost, as_node(condition), nullptr);
    return cost.per_tuple;
}

} // namespace mvrewrite
