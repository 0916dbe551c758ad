// Cuts a range at the boundaries lo and hi that lie just inside it:
//
//     bounds(t)  =  lo <= t < hi
//                   OR  (bounds(t) AND t < lo)
//                   OR  (bounds(t) AND t >= greatest(lo, hi))
//
// The first part is whole buckets. Without the greatest, a range inside one bucket, where hi < lo,
// would be read twice.
#include "expr/evaluate.h"
#include "expr/time/arithmetic.h"
#include "expr/time/follow.h"
#include "match/time_claims.h"
#include "pg/walk.h"

namespace mvrewrite {

using namespace chrono;

namespace {

bool is_lower(int strategy) {
    return strategy > BTEqualStrategyNumber;
}

Micros time_in(const Node *constant) {
    return time_of(as<Const>(constant)->constvalue, exprType(constant));
}

bool is_value(const Node *expression) {
    return is<Const>(expression) && !as<Const>(expression)->constisnull;
}

// The greatest or least of some times.
Node *extreme(MinMaxOp which, List *times) {
    if (list_length(times) == 1)
        return first(times);
    if (all_of(each(times), is_value)) {
        auto [least, greatest] = std::ranges::minmax(each(times), {}, time_in);
        return which == IS_GREATEST ? greatest : least;
    }
    MinMaxExpr *result = makeNode(MinMaxExpr);
    result->minmaxtype = exprType(first(times));
    result->op = which;
    result->args = times;
    result->location = -1;
    return as_node(result);
}

bool can_be_estimated(const Node *value) {
    return !any_node(
        value, [](Node *node) { return is<Param>(node) || is<SubLink>(node) || is<Var>(node); });
}

// The planner takes a range with unknown bounds for a two-hundredth of the table, and would take
// each edge for as much. This stands for an edge instead: a small part of that.
Span typical_edge(TimeRange stored, const Grain &grain) {
    if (stored.low < earliest_time || stored.high > latest_time || stored.low > stored.high)
        stored = {recent_times()[1].low, recent_times()[0].low};
    Micros length = stored.high - stored.low;
    Micros middle = stored.low + length / 2;
    return {middle, middle + std::min(grain.shortest() / 2, length / 10'000)};
}

class Splitter {
public:
    Splitter(const TimeKey &key, TimeRange stored)
        : key_(key), ruler_(key.ruler()), type_(exprType(key.raw)),
          typical_edge_(typical_edge(stored, key.form.cells.grain)) {}

    void add(int strategy, Node *value) {
        if (strategy == BTEqualStrategyNumber) {
            bounds_.push_back({key_.raw, BTGreaterEqualStrategyNumber, value});
            strategy = BTLessEqualStrategyNumber;
        }
        bounds_.push_back({key_.raw, strategy, value});
    }

    std::optional<TimeSplit> split(List *replaced) const {
        Node *low = boundary(true), *high = boundary(false);
        bool is_known = is_value(low) && is_value(high);
        if (replaced == NIL || (is_known && time_in(low) >= time_in(high)))
            return std::nullopt;

        TimeSplit result{replaced, NIL, NIL};
        for (const Bound &bound : bounds_)
            result.whole = lappend(result.whole, key_.inside(bound.value, bound.strategy));
        if (low != nullptr)
            add_edge(result, true, low, {key_.raw, BTLessStrategyNumber, low}, is_known);
        if (high != nullptr)
            add_edge(result, false, high,
                     {key_.raw, BTGreaterEqualStrategyNumber,
                      low != nullptr ? extreme(IS_GREATEST, list_of(low, high)) : high},
                     is_known);
        return TimeSplit{replaced, deep_copy(result.whole), deep_copy(result.edges)};
    }

private:
    Node *boundary(bool lower) const {
        List *all = NIL;
        for (const Bound &bound : bounds_)
            if (is_lower(bound.strategy) == lower)
                all = lappend(all, boundary_expression(ruler_, bound.value, bound.strategy, type_));
        return all != NIL ? extreme(lower ? IS_GREATEST : IS_LEAST, all) : nullptr;
    }

    // An edge has rows only if the first time outside the boundary passes that side's bounds.
    void add_edge(TimeSplit &split, bool lower, Node *boundary, const Bound &limit,
                  bool has_whole_buckets) const {
        List *edge = NIL;
        for (const Bound &bound : bounds_) {
            if (is_lower(bound.strategy) != lower)
                continue;
            if (!is_value(boundary) || !is_fixed_bound(ruler_, bound.value)) {
                Node *outside = lower ? moved(boundary, -ruler_.resolution) : boundary;
                edge = lappend(edge, comparison(bound.strategy, outside, bound.value));
            } else if (is_aligned(bound, time_in(boundary))) {
                return;
            }
        }

        bool needs_estimate =
            !all_of(bounds_, [](const Bound &bound) { return can_be_estimated(bound.value); });
        auto add_condition = [&](const Bound &bound) {
            Micros estimate = is_lower(bound.strategy) ? typical_edge_.low : typical_edge_.high;
            Node *value = needs_estimate ? estimated_as(bound.value, estimate) : bound.value;
            edge = lappend(edge, comparison(bound.strategy, bound.subject, value));
        };
        for (const Bound &bound : bounds_)
            if (is_lower(bound.strategy) == lower || !has_whole_buckets)
                add_condition(bound);
        add_condition(limit);
        split.edges = lappend(split.edges, edge);
    }

    bool is_aligned(const Bound &bound, Micros boundary) const {
        Micros time = time_in(bound.value);
        if (time < earliest_time || time > latest_time)
            return time == boundary && (bound.strategy == BTGreaterEqualStrategyNumber ||
                                        bound.strategy == BTLessStrategyNumber);
        return ruler_.threshold(time, exprType(bound.value), bound.strategy) == boundary;
    }

    const TimeKey &key_;
    Ruler ruler_;
    Oid type_;
    Span typical_edge_;
    SmallVector<Bound, 2> bounds_;
};

// For a constant bound on a function of the key's time, as in t::date >= '2024-03-15', the time at
// which it turns.
std::optional<Micros> turning_point(const TimeKey &key, const Reading *reading) {
    if (reading == nullptr || reading->inputs != NIL || reading->loses_infinity ||
        !equal(reading->raw, key.raw))
        return std::nullopt;
    std::optional<Chain> chain = filled_in(reading->chain, session_zone(), NIL);
    return chain ? follow(*chain, recent_times()[0]).true_from : std::nullopt;
}

} // namespace

std::optional<TimeSplit> TimeBuckets::split(List *conjuncts, List *&guards) const {
    for (const TimeKey &key : keys()) {
        List *needed = list_copy(guards), *replaced = NIL;
        Splitter splitter(key, range_in(view_.ranges, key.range_column));
        for (Node *conjunct : each(conjuncts)) {
            std::optional<Bound> bound = as_bound(conjunct);
            if (!bound || bound->strategy == not_equal_strategy)
                continue;
            if (equal(bound->subject, key.raw)) {
                splitter.add(bound->strategy, bound->value);
                // The edges' filters compute the bound even if no row would get as far as it.
                if (has_parameter(bound->value) && is_known_at_start(bound->value) &&
                    may_raise(bound->value))
                    add_guard(needed, {GuardKind::Condition, InvalidOid, 0,
                                       null_test(IS_NOT_NULL, null_test(IS_NULL, bound->value))});
            } else {
                Reading *reading = read_time(conjunct);
                std::optional<Micros> time = turning_point(key, reading);
                if (!time || !make_claim(view_,
                                         {Claim::Threshold, &key.chain, key.range_column,
                                          &reading->chain, NIL, *time},
                                         needed))
                    continue;
                splitter.add(is_lower(bound->strategy) ? BTGreaterEqualStrategyNumber
                                                       : BTLessStrategyNumber,
                             time_const(*time, exprType(key.raw)));
            }
            replaced = lappend(replaced, conjunct);
        }

        std::optional<TimeSplit> result = splitter.split(replaced);
        if (result &&
            make_claim(view_, {Claim::Reversible, &key.chain, key.range_column}, needed)) {
            guards = needed;
            return result;
        }
    }
    return std::nullopt;
}

} // namespace mvrewrite
