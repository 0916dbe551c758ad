// The server's eval_const_expressions would raise errors in parts of a query that the planner
// discards unseen, and run the user's functions a second time.
#include "expr/fold.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/comparison.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_operator.h"
#include "utils/datum.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

Node *negated(Node *condition) {
    Node *result = negate_clause(condition);
    fix_opfuncids(result);
    return result;
}

// `CASE x WHEN 1` as `CASE WHEN x = 1`, where x costs nothing to repeat.
CaseExpr *searched_case(CaseExpr *node) {
    if (node->arg == nullptr || any_at_level(node->arg, [](Node *part) {
            return !is<Var>(part) && !is<Param>(part) && !can_evaluate_node(part, false);
        }))
        return node;
    struct Substitute {
        Node *value;
        Node *operator()(Node *part) const {
            if (is<CaseTestExpr>(part))
                return deep_copy(value);
            return map_children(part, *this);
        }
    } substitute{as_node(node->arg)};
    CaseExpr *result = flat_copy(node);
    result->arg = nullptr;
    result->args = NIL;
    for (auto *when : each<CaseWhen>(node->args)) {
        auto *test = as<OpExpr>(when->expr);
        if (test == nullptr ||
            any_at_level(first(test->args), [](Node *part) { return is<ArrayCoerceExpr>(part); }))
            return node;
        test = flat_copy(test);
        test->args = list_of(substitute(first(test->args)), second(test->args));
        when = flat_copy(when);
        when->expr = as_expr(test);
        result->args = lappend(result->args, when);
    }
    return result;
}

Node *simplify_case(CaseExpr *node) {
    if (node->arg != nullptr)
        return as_node(node);
    List *arms = NIL;
    for (auto *when : each<CaseWhen>(node->args)) {
        if (is_true(as_node(when->expr))) {
            node->defresult = when->result;
            break;
        }
        if (!is<Const>(when->expr))
            arms = lappend(arms, when);
    }
    node->args = arms;
    Node *otherwise = as_node(node->defresult);
    if (arms == NIL)
        return otherwise;
    auto *only = list_length(arms) == 1 ? first<CaseWhen>(arms) : nullptr;
    if (only != nullptr && is_true(as_node(only->result)) && is_false(otherwise))
        return boolean_test(IS_TRUE, as_node(only->expr));
    if (only != nullptr && is_false(as_node(only->result)) && is_true(otherwise))
        return boolean_test(IS_NOT_TRUE, as_node(only->expr));
    return as_node(node);
}

Node *simplify_coalesce(CoalesceExpr *node) {
    List *kept = NIL;
    for (Node *argument : each(node->args)) {
        if (is_null(argument))
            continue;
        kept = lappend(kept, argument);
        if (is<Const>(argument))
            break;
    }
    if (list_length(kept) <= 1)
        return kept != NIL ? first(kept) : first(node->args);
    node->args = kept;
    return as_node(node);
}

// x = 1 OR x = 2 as x IN (1, 2), which an index on several columns can use.
Node *as_list_test(Node *condition) {
    auto *model =
        is_orclause(condition) ? as<OpExpr>(first(as<BoolExpr>(condition)->args)) : nullptr;
    auto equality =
        model && model->opno < FirstGenbkiObjectId ? as_comparison(as_node(model)) : std::nullopt;
    if (!equality || equality->strategy != BTEqualStrategyNumber || !is<Var>(equality->left))
        return condition;
    ArrayExpr *values = makeNode(ArrayExpr);
    values->element_typeid = exprType(second(model->args));
    values->array_typeid = get_array_type(values->element_typeid);
    values->array_collid = exprCollation(second(model->args));
    for (Node *arm : each(as<BoolExpr>(condition)->args)) {
        auto *test = as<OpExpr>(arm);
        if (!test || test->opno != model->opno || test->inputcollid != model->inputcollid ||
            !is<Const>(second(test->args)) || !equal(first(test->args), first(model->args)))
            return condition;
        values->elements = lappend(values->elements, second(test->args));
    }
    Const *array = OidIsValid(values->array_typeid) ? try_evaluate(as_node(values)) : nullptr;
    if (array == nullptr)
        return condition;
    ScalarArrayOpExpr *test = makeNode(ScalarArrayOpExpr);
    test->opno = model->opno;
    test->opfuncid = model->opfuncid;
    test->useOr = true;
    test->inputcollid = model->inputcollid;
    test->args = list_of(first(model->args), array);
    test->location = -1;
    return as_node(test);
}

Node *simplify_boolean(BoolExpr *node) {
    if (node->boolop == NOT_EXPR)
        return negated(first(node->args));
    bool conjunction = node->boolop == AND_EXPR;
    List *kept = NIL;
    for (Node *operand : each(node->args)) {
        if (conjunction ? is_false(operand) : is_true(operand))
            return operand;
        if (!is<Const>(operand) || is_null(operand))
            kept = lappend(kept, operand);
    }
    return conjunction ? all_true(kept) : as_list_test(any_true(kept));
}

Node *simplify_operator(OpExpr *node) {
    if (list_length(node->args) != 2 || node->opresulttype != BOOLOID)
        return as_node(node);
    if (is<Const>(first(node->args)) && !is<Const>(second(node->args)) &&
        node->opno < FirstGenbkiObjectId) {
        if (Oid commutator = get_commutator(node->opno)) {
            node->opno = commutator;
            node->opfuncid = get_opcode(commutator);
            node->args = list_of(second(node->args), first(node->args));
        }
    }
    Node *right = second(node->args);
    if ((node->opno == BooleanEqualOperator || node->opno == BooleanNotEqualOperator) &&
        (is_true(right) || is_false(right)))
        return is_true(right) == (node->opno == BooleanEqualOperator) ? first(node->args)
                                                                      : negated(first(node->args));
    return as_node(node);
}

// The aggregates of our table skip NULLs, so a CASE without ELSE is a filter.
Node *simplify_aggregate(Aggref *call) {
    call->aggfnoid = standard_aggregate(call->aggfnoid);
    if (is_true(as_node(call->aggfilter)))
        call->aggfilter = nullptr;
    auto *choice = as<CaseExpr>(aggregate_argument(call));
    if (choice == nullptr && call->aggdistinct == NIL)
        return as_node(call);
    AggregateKind kind = aggregate_kind(call);
    if (kind == AggregateKind::Extreme && call->aggorder == NIL) {
        call->aggdistinct = NIL;
        first<TargetEntry>(call->args)->ressortgroupref = 0;
    }
    if (choice == nullptr || kind == AggregateKind::Other || call->aggfilter != nullptr ||
        choice->arg != nullptr || list_length(choice->args) != 1 ||
        !is_null(as_node(choice->defresult)))
        return as_node(call);
    auto *when = first<CaseWhen>(choice->args);
    call->aggfilter = when->expr;
    first<TargetEntry>(call->args)->expr = when->result;
    return as_node(call);
}

struct Folder {
    ParamListInfo params;
    bool for_execution;

    Node *operator()(Node *node) const {
        switch (nodeTag(node)) {
        case T_Var:
        case T_Const:
            return map_children(node, *this);
        case T_Param:
            return value_of(as<Param>(node));
        case T_CaseExpr:
            node = as_node(searched_case(as<CaseExpr>(node)));
            break;
        default:
            break;
        }
        node = map_children(node, *this);
        Node *value = constant_value(node);
        if (value != nullptr)
            return value;
        node = simplify(node);
        return for_execution && is<OpExpr>(node) ? in_session_zone(as<OpExpr>(node)) : node;
    }

    // A timestamptz compared with a date or a timestamp is compared with that moment in TimeZone.
    static Node *in_session_zone(OpExpr *test) {
        Node *left = first(test->args);
        auto *bound = as<Const>(llast(test->args));
        if (bound == nullptr || exprType(left) != TIMESTAMPTZOID ||
            (bound->consttype != DATEOID && bound->consttype != TIMESTAMPOID))
            return as_node(test);
        int strategy = get_op_opfamily_strategy(
            test->opno, lookup_type_cache(TIMESTAMPTZOID, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
        Const *moment =
            strategy != 0 ? try_evaluate(cast_to(TIMESTAMPTZOID, as_node(bound))) : nullptr;
        return moment != nullptr ? comparison(strategy, left, as_node(moment)) : as_node(test);
    }

    Node *value_of(Param *param) const {
        if (params == nullptr || param->paramkind != PARAM_EXTERN || param->paramid < 1 ||
            param->paramid > params->numParams)
            return as_node(flat_copy(param));
        ParamExternData workspace;
        const ParamExternData *given =
            params->paramFetch ? params->paramFetch(params, param->paramid, true, &workspace)
                               : &params->params[param->paramid - 1];
        if (given->ptype != param->paramtype ||
            !(for_execution || (given->pflags & PARAM_FLAG_CONST)))
            return as_node(flat_copy(param));
        int16 length = 0;
        bool by_value = false;
        get_typlenbyval(param->paramtype, &length, &by_value);
        Datum value = given->isnull ? Datum{0} : datumCopy(given->value, by_value, length);
        return as_node(makeConst(param->paramtype, param->paramtypmod, param->paramcollid, length,
                                 value, given->isnull, by_value));
    }

    Node *constant_value(Node *node) const {
        const List *arguments = NIL;
        Oid function = InvalidOid;
        switch (nodeTag(node)) {
        case T_FuncExpr:
            function = as<FuncExpr>(node)->funcretset ? InvalidOid : as<FuncExpr>(node)->funcid;
            [[fallthrough]];
        case T_OpExpr:
            if (auto *op = as<OpExpr>(node); op != nullptr && !op->opretset) {
                set_opfuncid(op);
                function = op->opfuncid;
            }
            arguments = is<OpExpr>(node) ? as<OpExpr>(node)->args : as<FuncExpr>(node)->args;
            // The planner drops the other arguments too, volatile or not.
            if (OidIsValid(function) && any_of(each(arguments), is_null) && func_strict(function))
                return null_like(node);
            break;
        case T_ArrayCoerceExpr:
            return is<Const>(as<ArrayCoerceExpr>(node)->arg) && !contain_mutable_functions(node)
                       ? as_node(try_evaluate(node))
                       : nullptr;
        case T_List:
        case T_CaseWhen:
        case T_CaseTestExpr:
        case T_RelabelType:
        case T_CollateExpr: // a constant would not print it
            return nullptr;
        default:
            break;
        }
        struct {
            bool operator()(Node *child) const {
                return is<List>(child) ? walk_children(child, *this) : !is<Const>(child);
            }
        } varies;
        return !walk_children(node, varies) && can_evaluate_node(node, !for_execution)
                   ? as_node(try_evaluate(node))
                   : nullptr;
    }

    static Node *simplify(Node *node) {
        switch (nodeTag(node)) {
        case T_BoolExpr:
            return simplify_boolean(as<BoolExpr>(node));
        case T_OpExpr:
            return simplify_operator(as<OpExpr>(node));
        case T_CaseExpr:
            return simplify_case(as<CaseExpr>(node));
        case T_CoalesceExpr:
            return simplify_coalesce(as<CoalesceExpr>(node));
        case T_Aggref:
            return simplify_aggregate(as<Aggref>(node));
        case T_RelabelType: {
            auto *relabel = as<RelabelType>(node);
            return applyRelabelType(as_node(relabel->arg), relabel->resulttype,
                                    relabel->resulttypmod, relabel->resultcollid,
                                    relabel->relabelformat, -1, false);
        }
        default:
            return node;
        }
    }
};

// Where only truth matters, `p IS TRUE` and `coalesce(p, false)` are p.
Node *as_filter(Node *condition) {
    check_stack_depth();
    if (is_null(condition))
        return bool_const(false);
    if (auto *test = as<BooleanTest>(condition)) {
        if (test->booltesttype == IS_TRUE)
            return as_filter(as_node(test->arg));
        if (test->booltesttype == IS_FALSE)
            return as_filter(negated(as_node(test->arg)));
    }
    if (auto *choice = as<CoalesceExpr>(condition);
        choice != nullptr && list_length(choice->args) == 2 && is_false(second(choice->args)))
        return as_filter(first(choice->args));
    if (auto *operation = as<BoolExpr>(condition); operation && operation->boolop != NOT_EXPR) {
        operation->args = mapped(operation->args, as_filter);
        return simplify_boolean(operation);
    }
    return condition;
}

} // namespace

Node *fold(const Node *expression, ParamListInfo custom_plan_params) {
    return expression ? Folder{custom_plan_params, false}(as_node(expression)) : nullptr;
}

Node *fold_for_execution(const Node *expression, ParamListInfo params) {
    return expression ? Folder{params, true}(as_node(expression)) : nullptr;
}

Node *fold_filter(const Node *condition, ParamListInfo custom_plan_params) {
    if (condition == nullptr)
        return nullptr;
    // canonicalize_qual takes what all arms of an OR share out of it.
    Node *result =
        as_node(canonicalize_qual(as_expr(as_filter(fold(condition, custom_plan_params))), false));
    return is_true(result) ? nullptr : result;
}

} // namespace mvrewrite
