#include "knowledge/reduce.h"

#include "expr/build.h"
#include "expr/fold.h"
#include "knowledge/calls.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool is_count_of_value(const Node *node) {
    if (const auto *window = as<WindowFunc>(node))
        return window->winfnoid == F_COUNT_ANY;
    return is<Aggref>(node) && as<Aggref>(node)->aggfnoid == F_COUNT_ANY;
}

// Whether nobody would miss it. Overflow is the one error that we let go, as the planner does when
// it drops an output of a subquery that nothing reads.
bool can_skip(const Node *expression) {
    check_stack_depth();
    if (const auto *arithmetic = as<OpExpr>(expression);
        arithmetic != nullptr && Call(expression).is_total()) {
        std::string_view name = get_opname(arithmetic->opno);
        if (name == "+" || name == "-" || name == "*")
            return all_of(each(arithmetic->args), can_skip);
    }
    return !may_raise(expression) && !contain_volatile_functions(as_node(expression));
}

// A function does not care for its argument's typmod, and sum(coalesce(price, 0)) is to become
// sum(price), not the sum of a relabelled price.
Node *as_argument(Node *operand) {
    if (auto *constant = as<Const>(operand))
        constant->consttypmod = -1;
    const auto *label = as<RelabelType>(operand);
    bool only_typmod = label != nullptr && label->resulttype == exprType(as_node(label->arg)) &&
                       label->resultcollid == exprCollation(as_node(label->arg));
    return only_typmod ? as_node(label->arg) : operand;
}

Node *equality_of(const Node *distinct_test) {
    OpExpr *equality = flat_copy(reinterpret_cast<const OpExpr *>(distinct_test));
    NodeSetTag(equality, T_OpExpr);
    return as_node(equality);
}

class Reducer {
public:
    explicit Reducer(const Reduction &facts)
        : rows_(facts.rows), aggregate_input_(facts.aggregate_input) {}

    Node *reduce(Node *node) {
        if (is<Const>(node) || is<SubLink>(node) || is<GroupingFunc>(node))
            return node;
        if (auto *call = as<Aggref>(node))
            return aggregate_input_ != nullptr && call->agglevelsup == 0 ? reduce_aggregate(call)
                                                                         : node;
        if (auto *column = as<Var>(node))
            return rows_ != nullptr ? literal(node, rows_->of_source(column)) : node;

        node = reduce_operands(node);
        if (rows_ == nullptr)
            return node;
        if (auto *test = as<NullTest>(node); test != nullptr && !test->argisrow) {
            Knowledge outcome = rows_->of(node);
            return outcome.is_known() && is_idle(as_node(test->arg)) ? literal(node, outcome)
                                                                     : node;
        }
        if (auto *choice = as<CoalesceExpr>(node))
            return reduce_coalesce(choice);
        if (auto *call = as<WindowFunc>(node))
            return reduce_window(call);
        if (IsA(node, DistinctExpr) && all_of(each(Call(node).arguments()), never_null()))
            return as_node(make_notclause(as_expr(equality_of(node))));
        return node;
    }

    Node *reduce_filter(Node *condition) {
        auto *connective = as<BoolExpr>(condition);
        if (connective == nullptr || rows_ == nullptr)
            return reduce(condition);
        if (connective->boolop == NOT_EXPR) {
            Node *test = first(connective->args);
            bool is_equality = IsA(test, DistinctExpr) && Call(test).is_strict() &&
                               any_of(each(Call(test).arguments()), never_null());
            return reduce(is_equality ? equality_of(test) : condition);
        }
        check_stack_depth();
        List *parts = mapped(connective->args, [&](Node *part) { return reduce_filter(part); });
        if (std::ranges::equal(each(parts), each(connective->args)))
            return condition;
        return as_node(makeBoolExpr(connective->boolop, parts, -1));
    }

private:
    struct NeverNull {
        const Facts *rows;
        bool operator()(const Node *expression) const { return rows->never_null(expression); }
    };
    NeverNull never_null() const { return {rows_}; }

    bool is_idle(const Node *expression) const {
        return can_skip(expression) && !rows_->of(expression).is_error();
    }

    Node *literal(Node *expression, const Knowledge &known) {
        if (!known.is_known())
            return expression;
        new_constants_++;
        return constant_like(expression, known);
    }

    // The planner computes a call of constants, and the constant parts of a SQL function's body,
    // even in a branch that no row takes. So in CASE WHEN depth > 5 THEN 1 / zero END the column
    // stays: a node that can raise gets a constant operand only if that lets us compute it.
    Node *reduce_operands(Node *node) {
        struct Operands {
            Reducer &reducer;
            bool are_arguments;
            mutable bool changed = false;
            mutable SmallVector<Node *, 4> with_constants{};

            Node *operator()(Node *operand) const {
                if (is<List>(operand) || is<CaseWhen>(operand))
                    return map_children(operand, *this);
                int constants = reducer.new_constants_;
                Node *reduced = reducer.reduce(operand);
                if (reduced == operand)
                    return operand;
                changed = true;
                if (reducer.new_constants_ != constants)
                    with_constants.push_back(reduced);
                return are_arguments ? as_argument(reduced) : reduced;
            }
        } operands{*this, is<FuncExpr>(node) || is<OpExpr>(node) || is<WindowFunc>(node) ||
                              is<ScalarArrayOpExpr>(node)};

        int constants = new_constants_;
        Node *reduced = map_children(node, operands);
        if (!operands.changed)
            return node;
        if (operands.with_constants.empty() || is<WindowFunc>(node) || !may_raise_itself(node))
            return reduced;
        new_constants_ = constants;
        if (all_of(operands.with_constants, varies))
            return reduced;
        Node *value = fold(reduced);
        return is<Const>(value) ? literal(node, knowledge_of(as<Const>(value))) : node;
    }

    Node *reduce_coalesce(CoalesceExpr *choice) {
        List *kept = NIL;
        bool has_value = false;
        for (Node *argument : each(choice->args)) {
            if ((has_value || rows_->always_null(argument)) && is_idle(argument))
                continue;
            kept = lappend(kept, argument);
            has_value = has_value || rows_->never_null(argument);
        }
        if (list_length(kept) == list_length(choice->args))
            return as_node(choice);
        if (kept == NIL)
            return literal(as_node(choice), Knowledge::null());
        new_constants_++; // coalesce(n, 0) may have become one
        CoalesceExpr *shorter = flat_copy(choice);
        shorter->args = kept;
        return labelled_like(as_node(choice),
                             list_length(kept) == 1 ? deep_copy(first(kept)) : as_node(shorter));
    }

    bool counts_every_row(const Node *argument) const {
        return rows_->never_null(argument) && is_idle(argument);
    }

    Node *reduce_aggregate(Aggref *call) const {
        Reducer inner({aggregate_input_});
        Aggref *reduced = flat_copy(call);
        if (is_count_of_value(as_node(call)) && call->aggdistinct == NIL && call->aggorder == NIL &&
            inner.counts_every_row(as_node(first<TargetEntry>(call->args)->expr)))
            reduced = aggregate(F_COUNT_, nullptr);

        reduced->args = mapped<TargetEntry>(reduced->args, [&](TargetEntry *entry) {
            Node *argument = inner.reduce(as_node(entry->expr));
            if (argument != as_node(entry->expr)) {
                entry = flat_copy(entry);
                entry->expr = as_expr(as_argument(argument));
            }
            return entry;
        });
        if (call->aggfilter != nullptr)
            reduced->aggfilter = as_expr(inner.reduce_filter(as_node(call->aggfilter)));
        bool same = reduced->aggfilter == call->aggfilter &&
                    std::ranges::equal(each(reduced->args), each(call->args));
        return as_node(same ? call : reduced);
    }

    Node *reduce_window(WindowFunc *call) const {
        if (!is_count_of_value(as_node(call)) || !counts_every_row(first(call->args)))
            return as_node(call);
        call = flat_copy(call);
        call->winfnoid = F_COUNT_;
        call->winstar = true;
        call->args = NIL;
        call->inputcollid = InvalidOid;
        return as_node(call);
    }

    const Facts *rows_;
    const Facts *aggregate_input_;
    int new_constants_ = 0;
};

} // namespace

Node *reduce(Node *expression, const Reduction &facts) {
    Node *reduced = Reducer(facts).reduce(expression);
    return reduced != expression ? labelled_like(expression, reduced) : expression;
}

Node *reduce_filter(Node *condition, const Reduction &facts) {
    return Reducer(facts).reduce_filter(condition);
}

bool may_reduce(const Node *tree, const Facts &rows) {
    return any_at_level(tree, [&](Node *node) {
        if (const auto *column = as<Var>(node))
            return rows.has_literal(column);
        return is<NullTest>(node) || is<CoalesceExpr>(node) || IsA(node, DistinctExpr) ||
               is_count_of_value(node);
    });
}

bool varies(const Node *expression) {
    return any_at_level(fold(expression), [](Node *node) {
        return is<Var>(node) || is<Aggref>(node) || is<WindowFunc>(node) || is<SubLink>(node);
    });
}

} // namespace mvrewrite
