// One identity serves all functions of time: if f is constant within a bucket, then f(t) is
// f(any time in t's bucket). It is not so for the month of a week that starts on the 30th.
#include "match/time_buckets.h"

#include "expr/time/arithmetic.h"
#include "expr/time/follow.h"
#include "match/time_claims.h"
#include "pg/walk.h"

namespace mvrewrite {

using namespace chrono;

namespace {

Node *replaced(Node *expression, const Node *raw, Node *substitute) {
    if (equal(expression, raw))
        return deep_copy(substitute);
    return map_children(expression, [&](Node *child) { return replaced(child, raw, substitute); });
}

// The operand of a test that tells only NULL, infinity and -infinity from other times. A bucket
// holds nothing else if it holds one of those.
Node *tested_for_special_value(const Node *condition) {
    if (auto *test = as<NullTest>(condition))
        return as_node(test->arg);
    if (auto *test = as<FuncExpr>(condition)) {
        bool is_finite_test = test->funcid == F_ISFINITE_DATE ||
                              test->funcid == F_ISFINITE_TIMESTAMP ||
                              test->funcid == F_ISFINITE_TIMESTAMPTZ;
        return is_finite_test ? first(test->args) : nullptr;
    }
    auto *test = as<OpExpr>(condition);
    auto *value =
        test != nullptr && list_length(test->args) == 2 ? as<Const>(second(test->args)) : nullptr;
    if (value == nullptr || !is_time_type(value->consttype) ||
        (!value->constisnull && is_finite(time_of(value->constvalue, value->consttype))))
        return nullptr;
    bool compares = as_bound(condition) || as_comparison(condition);
    return compares ? first(test->args) : nullptr;
}

// Could the bound be on a boundary today, and inside a bucket when the plan runs again? On the 1st
// of a month current_date is, while date_trunc('month', now()) always is.
bool may_drift(Node *bound, const Grain &buckets) {
    Reading *reading = read_time(bound);
    if (has_parameter(bound) || reading == nullptr)
        return !is<Const>(bound);
    auto *function = as<FuncExpr>(reading->raw);
    if (!is<SQLValueFunction>(reading->raw) && (function == nullptr || function->args != NIL))
        return false;
    std::optional<Chain> chain =
        reading->inputs == NIL ? filled_in(reading->chain, session_zone(), NIL) : std::nullopt;
    return !chain || !buckets.nests_in(follow(*chain, recent_times()[0]).cells.grain);
}

bool has_drifting_bound(const Reading &reading, const TimeKey &key) {
    return any_of(reading.chain.steps(), [&](const Step &step) {
        return step.action == Action::AtLeast && step.time_input >= 0 &&
               may_drift(nth(reading.inputs, step.time_input), key.form.cells.grain);
    });
}

// The ways to get one expression from one key, best first.
struct Attempt {
    const StoredView &view;
    Node *expression;
    const Reading &reading;
    List *&guards;

    bool claim(Claim claim, const TimeKey &key, const Reading &of, List *&into) const {
        return equal(key.raw, of.raw) &&
               make_claim(view, {claim, &key.chain, key.range_column, &of.chain, of.inputs}, into);
    }

    Node *as_column(const TimeKey &key) const {
        Oid type = exprType(expression);
        bool fits = reading.result == Reading::Result::Time && !reading.loses_infinity &&
                    key.column != nullptr && is_time_type(key.column->vartype);
        if (!fits || !claim(Claim::SameValue, key, reading, guards))
            return nullptr;
        return retyped(type, as_node(flat_copy(key.column)));
    }

    Node *as_bound_on_column(const TimeKey &key) const {
        std::optional<Bound> bound = as_bound(expression);
        if (!bound || bound->subject != reading.raw || !claim(Claim::Aligned, key, reading, guards))
            return nullptr;
        Node *time = key.representative();
        return is<Var>(time) ? replaced(expression, key.raw, time)
                             : key.inside(bound->value, bound->strategy);
    }

    Node *from_representative(const TimeKey &key) const {
        List *all = list_copy(guards);
        auto is_constant = [&](Node *amount) {
            return claim(Claim::Constant, key, *read_time(amount), all);
        };
        if (!claim(Claim::Constant, key, reading, all) ||
            !all_of(each(reading.amounts), is_constant))
            return nullptr;
        guards = all;
        return replaced(expression, key.raw, key.representative());
    }
};

} // namespace

std::span<const TimeKey> TimeBuckets::keys() const {
    if (!keys_) {
        std::optional<Zone> zone =
            view_.zone != nullptr ? zone_of_setting(view_.zone) : std::nullopt;
        keys_ = find_time_keys(columns_, zone.value_or(Zone{}));
    }
    return *keys_;
}

Node *TimeBuckets::compute(Node *expression, List *&guards, bool guard_parameters) const {
    if (Node *result =
            is<Var>(expression) ? nullptr : from_buckets(expression, guards, guard_parameters))
        return labelled_like(expression, result);

    // Whatever else a key makes of a time, the zone's other names make the same.
    for (const KeyColumn &key : view_.zone != nullptr ? columns_ : std::span<const KeyColumn>()) {
        if (!equal(key.definition, expression) || !make_claim(view_, {Claim::SameZone}, guards))
            continue;
        if (SettingSet others = settings_read_by(expression) & ~time_zone_setting; others != 0)
            add_guard(guards, {GuardKind::Settings, view_.oid, static_cast<int>(others)});
        return as_node(flat_copy(key.column));
    }
    return nullptr;
}

Node *TimeBuckets::from_buckets(Node *expression, List *&guards, bool guard_parameters) const {
    if (keys().empty())
        return nullptr;
    if (Node *tested = tested_for_special_value(expression)) {
        for (const TimeKey &key : keys())
            if (equal(key.raw, tested) &&
                make_claim(view_, {Claim::Reversible, &key.chain, key.range_column}, guards))
                return replaced(expression, key.raw, key.representative());
        return nullptr;
    }

    Reading *reading = read_time(expression);
    if (reading == nullptr)
        return nullptr;
    Attempt attempt{view_, expression, *reading, guards};
    for (auto way :
         {&Attempt::as_column, &Attempt::as_bound_on_column, &Attempt::from_representative})
        for (const TimeKey &key : keys())
            if (Node *result = guard_parameters || !has_drifting_bound(*reading, key)
                                   ? (attempt.*way)(key)
                                   : nullptr)
                return result;
    return nullptr;
}

bool TimeBuckets::determines(List *expressions, const KeyColumn &key, List *&guards) const {
    Reading *target = is<Var>(key.definition) ? nullptr : read_time(key.definition);
    if (target == nullptr || target->inputs != NIL || target->amounts != NIL ||
        settings_read_by(target->raw) != 0)
        return false;

    // Read the expressions as the keys of an imagined view.
    SmallVector<KeyColumn, 4> columns;
    for (Node *expression : each(expressions))
        if (Reading *reading = read_time(expression);
            reading != nullptr && !reading->loses_infinity)
            columns.push_back({expression, makeVar(0, 0, exprType(expression), -1, InvalidOid, 0)});
    return any_of(find_time_keys({columns.data(), columns.size()}, session_zone()),
                  [&](const TimeKey &finer) {
                      return equal(finer.raw, target->raw) &&
                             make_claim(view_,
                                        {Claim::Determines, &target->chain,
                                         range_column(*target, key.column), &finer.chain},
                                        guards);
                  });
}

} // namespace mvrewrite
