#include "knowledge/facts.h"

#include "expr/constraints.h"
#include "expr/identity.h"
#include "knowledge/calls.h"
#include "knowledge/inference.h"

namespace mvrewrite {
namespace {

// Looking a pin up takes linear time, and it is always safe to know less.
constexpr std::size_t max_pins = 256;
constexpr int max_equality_passes = 8;

// Two calls of random() are not the same value.
bool same_value(const Node *a, const Node *b) {
    if (nodeTag(a) != nodeTag(b))
        return false;
    if (const auto *column = as<Var>(a)) {
        const auto *other = as<Var>(b);
        return column->varattno == other->varattno && column->varno == other->varno &&
               column->varlevelsup == other->varlevelsup;
    }
    return equal(a, b) && !contain_volatile_functions(as_node(a));
}

template <class Conjuncts>
void add_conjuncts(const Node *condition, Conjuncts &conjuncts) {
    check_stack_depth();
    const auto *connective = as<BoolExpr>(condition);
    bool is_and = connective != nullptr && connective->boolop == AND_EXPR;
    if (const List *parts = is_and ? connective->args : as<List>(condition))
        for (const Node *part : each(parts))
            add_conjuncts(part, conjuncts);
    else
        conjuncts.push_back(condition);
}

} // namespace

const Node *unlabelled(const Node *expression) {
    for (;;) {
        if (const auto *label = as<RelabelType>(expression))
            expression = as_node(label->arg);
        else if (const auto *collated = as<CollateExpr>(expression))
            expression = as_node(collated->arg);
        else
            return expression;
    }
}

void Facts::add_source(int index, const RangeTblEntry *rte) {
    set_source({index, Presence::Always, rte, nullptr});
}

void Facts::add_source(int index, const Columns *columns) {
    set_source({index, Presence::Always, nullptr, columns});
}

void Facts::add_padded(int index) {
    set_source({index, Presence::Never, nullptr, nullptr});
}

void Facts::add_nullable_side(const Facts &side) {
    bool never_joined = side.has_no_rows();
    for (Source source : side.sources_) {
        if (source.presence != Presence::Never)
            source.presence = never_joined ? Presence::Never : Presence::Sometimes;
        set_source(source);
    }
}

void Facts::set_source(const Source &source) {
    digested_ = false;
    auto known = std::ranges::find(sources_, source.index, &Source::index);
    if (known != sources_.end())
        *known = source;
    else
        sources_.push_back(source);
}

void Facts::assume(const Node *condition) {
    if (condition == nullptr)
        return;
    conditions_.push_back(condition);
    digested_ = false;
}

Facts Facts::without_conditions() const {
    Facts facts;
    facts.sources_ = sources_;
    facts.outer_ = outer_;
    return facts;
}

Facts Facts::with_sources_of(const Facts &other) const {
    Facts facts = without_conditions();
    facts.sources_.insert(facts.sources_.end(), other.sources_.begin(), other.sources_.end());
    return facts;
}

Knowledge Facts::of(const Node *expression) const {
    digest();
    return evaluate(expression);
}

bool Facts::never_true(const Node *condition) const {
    digest();
    return condition != nullptr && !truth(condition).yes;
}

bool Facts::has_no_rows() const {
    digest();
    auto is_empty = [](const Source &source) {
        return source.presence == Presence::Always && source.columns != nullptr &&
               !source.columns->empty() && source.columns->front().is_bottom();
    };
    auto fails = [&](const Node *conjunct) { return !truth(conjunct).yes; };
    if (!has_no_rows_)
        has_no_rows_ = any_of(sources_, is_empty) || any_of(unchecked_, fails);
    return *has_no_rows_;
}

const Facts::Source *Facts::source_of(const Var *column) const {
    const Facts *level = this;
    for (Index up = 0; up < column->varlevelsup && level != nullptr; up++)
        level = level->outer_;
    if (level == nullptr)
        return nullptr;
    auto found =
        std::ranges::find(level->sources_, static_cast<int>(column->varno), &Source::index);
    return found != level->sources_.end() ? &*found : nullptr;
}

Knowledge Facts::of_present(const Source &source, AttrNumber column) {
    if (column <= 0)
        return Knowledge::top();
    if (source.columns == nullptr && source.rte->rtekind == RTE_RELATION)
        return bms_is_member(column, constraints_of(source.rte).not_null) ? Knowledge::not_null()
                                                                          : Knowledge::top();
    if (source.columns == nullptr)
        source.columns = make<Columns>(infer_columns(source.rte));
    return column_at(*source.columns, column);
}

Knowledge Facts::of_source(const Var *column) const {
    const Source *source = source_of(column);
    if (source == nullptr)
        return Knowledge::top();
    if (source->presence == Presence::Never)
        return Knowledge::null();
    Knowledge present = of_present(*source, column->varattno);
    return source->presence == Presence::Always ? present : join(present, Knowledge::null());
}

bool Facts::has_literal(const Var *column) const {
    const Source *source = source_of(column);
    bool is_table = source != nullptr && source->presence != Presence::Never &&
                    source->rte != nullptr && source->rte->rtekind == RTE_RELATION;
    return !is_table && of_source(column).is_known();
}

// A row in which one of the source's columns has a value is not padding.
Knowledge Facts::of_column(const Var *column) const {
    const Source *source = source_of(column);
    auto shows_presence = [&](const Pin &pin) {
        return is<Var>(pin.expression) && pin.knowledge.never_null() &&
               source_of(as<Var>(pin.expression)) == source;
    };
    if (source != nullptr && source->presence == Presence::Sometimes &&
        any_of(pins_, shows_presence))
        return of_present(*source, column->varattno);
    return of_source(column);
}

void Facts::digest() const {
    if (digested_)
        return;
    has_no_rows_.reset();
    pins_.clear();
    unchecked_.clear();
    for (const Node *condition : conditions_)
        add_conjuncts(condition, unchecked_);
    for (const Node *conjunct : unchecked_)
        learn(conjunct, true);

    // A constant travels along a chain of equalities, and each that has carried it is true.
    for (int pass = 0; pass < max_equality_passes; pass++) {
        auto carried =
            std::remove_if(unchecked_.begin(), unchecked_.end(),
                           [&](const Node *conjunct) { return learn_constant(conjunct); });
        if (carried == unchecked_.end())
            break;
        unchecked_.erase(carried, unchecked_.end());
    }
    digested_ = true;
}

void Facts::learn(const Node *condition, bool outcome) const {
    check_stack_depth();
    if (const auto *connective = as<BoolExpr>(condition)) {
        if (connective->boolop == NOT_EXPR)
            learn(first(connective->args), !outcome);
        else if ((connective->boolop == AND_EXPR) != outcome)
            learn_from_alternatives(connective->args, outcome);
        else
            for (const Node *part : each(connective->args))
                learn(part, outcome);
    } else if (const auto *null_test = as<NullTest>(condition)) {
        // A row of NULLs is a value, and yet it IS NULL.
        if ((null_test->nulltesttype == IS_NOT_NULL) == outcome)
            learn_not_null(as_node(null_test->arg));
        else if (!null_test->argisrow)
            pin(as_node(null_test->arg), Knowledge::null());
    } else if (const auto *test = as<BooleanTest>(condition)) {
        if (test->booltesttype == (outcome ? IS_TRUE : IS_NOT_TRUE))
            learn(as_node(test->arg), true);
        else if (test->booltesttype == (outcome ? IS_FALSE : IS_NOT_FALSE))
            learn(as_node(test->arg), false);
        else if (test->booltesttype == (outcome ? IS_NOT_UNKNOWN : IS_UNKNOWN))
            learn_not_null(as_node(test->arg));
    } else if (const auto *list_test = as<ScalarArrayOpExpr>(condition)) {
        // NULL <> ALL ('{}') is true.
        bool has_compared = list_test->useOr == outcome || has_elements(second(list_test->args));
        if (has_compared && Call(condition).is_strict())
            learn_not_null(first(list_test->args));
    } else if (is<Var>(condition)) {
        pin(condition, knowledge_of(outcome));
    } else if ((is<OpExpr>(condition) || is<FuncExpr>(condition)) && Call(condition).is_strict()) {
        for (const Node *argument : each(Call(condition).arguments()))
            learn_not_null(argument);
    }
}

// Keeps what every alternative shows.
void Facts::learn_from_alternatives(const List *conditions, bool outcome) const {
    std::size_t before = pins_.size();
    learn(first(conditions), outcome);
    SmallVector<Pin, 4> common(pins_.begin() + static_cast<std::ptrdiff_t>(before), pins_.end());
    for (int i = 1; i < list_length(conditions) && !common.empty(); i++) {
        forget_pins_after(before);
        learn(nth(conditions, i), outcome);
        for (Pin &candidate : common)
            candidate.knowledge = join(candidate.knowledge, pinned(candidate.expression));
    }
    forget_pins_after(before);
    for (const Pin &shown : common)
        pin(shown.expression, shown.knowledge);
}

void Facts::learn_not_null(const Node *expression) const {
    check_stack_depth();
    expression = unlabelled(expression);
    pin(expression, Knowledge::not_null());
    if ((is<OpExpr>(expression) || is<FuncExpr>(expression)) && Call(expression).is_strict())
        for (const Node *argument : each(Call(expression).arguments()))
            learn_not_null(argument);
}

// Pins one side of an equality to the known value of the other, if equal means identical there.
bool Facts::learn_constant(const Node *condition) const {
    const auto *test = as<OpExpr>(condition);
    if (test == nullptr || list_length(test->args) != 2)
        return false;
    Knowledge left = evaluate(first(test->args));
    Knowledge right = evaluate(second(test->args));
    if (left.is_constant() == right.is_constant() || left.always_null() || right.always_null())
        return false;

    int side = left.is_constant() ? 0 : 1;
    if (!is<Const>(nth(test->args, side))) {
        OpExpr *with_constant = flat_copy(test);
        with_constant->args = list_copy(test->args);
        list_nth_cell(with_constant->args, side)->ptr_value =
            constant_like(nth(test->args, side), side == 0 ? left : right);
        condition = as_node(with_constant);
    }
    auto operands = identical_operands(condition);
    if (!operands || !is<Const>(operands->second))
        return false;
    pin(operands->first, knowledge_of(as<Const>(operands->second)));
    return true;
}

void Facts::pin(const Node *expression, const Knowledge &knowledge) const {
    expression = unlabelled(expression);
    if (pins_.size() < max_pins && !is<Const>(expression) && !knowledge.is_top())
        pins_.push_back({expression, knowledge});
}

void Facts::forget_pins_after(std::size_t count) const {
    pins_.erase(pins_.begin() + static_cast<std::ptrdiff_t>(count), pins_.end());
}

Knowledge Facts::pinned(const Node *expression) const {
    Knowledge knowledge = Knowledge::top();
    for (const Pin &pin : pins_)
        if (same_value(pin.expression, expression))
            knowledge = meet(knowledge, pin.knowledge);
    return knowledge;
}

} // namespace mvrewrite
