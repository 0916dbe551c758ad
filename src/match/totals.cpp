// Whole aggregates from their parts; parts.cpp finds the parts.
#include "match/totals.h"

#include "block/determined.h"
#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

Node *numeric(Node *expression) {
    return cast_to(NUMERICOID, expression);
}
Node *numeric_const(int value) {
    return as_node(try_evaluate(numeric(int4_const(value))));
}
Node *times(Node *a, Node *b) {
    return infix(a, "*", b);
}

Oid max_function(Oid type) {
    switch (type) {
    case INT4OID:
        return F_MAX_INT4;
    case INT8OID:
        return F_MAX_INT8;
    case NUMERICOID:
        return F_MAX_NUMERIC;
    case FLOAT8OID:
        return F_MAX_FLOAT8;
    case INTERVALOID:
        return F_MAX_INTERVAL;
    default:
        return InvalidOid;
    }
}

} // namespace

Totals::Totals(const Alignment &alignment, const ViewColumns &columns, const Scope &scope,
               Assumptions &assumed)
    : alignment_(alignment), columns_(columns), scope_(scope), assumed_(assumed) {
    for (const ViewColumn &column : columns.totals()) {
        auto *padded = as<CoalesceExpr>(column.definition);
        bool zero_for_null =
            padded && list_length(padded->args) == 2 && is_zero(second(padded->args));
        auto *call = as<Aggref>(zero_for_null ? first(padded->args) : column.definition);
        AggregateKind kind = call ? aggregate_kind(call) : AggregateKind::Other;
        if (kind == AggregateKind::Other || call->aggdistinct != NIL || call->aggorder != NIL ||
            (zero_for_null && kind != AggregateKind::Sum && kind != AggregateKind::Count))
            continue;
        Node *argument = aggregate_argument(call);
        List *conditions = conjuncts_of(as_node(call->aggfilter));
        if (kind == AggregateKind::Count && argument != nullptr)
            conditions = lappend(conditions, is_not_null(std::exchange(argument, nullptr)));
        stored_.push_back({call, kind,
                           kind == AggregateKind::Sum ? without_widening(argument) : argument,
                           conditions, column.value, zero_for_null && kind == AggregateKind::Sum});
    }
}

Node *Totals::derive(const Aggref *call, Grain grain, bool null_as_zero) {
    grain_ = grain;
    if (Node *column = grain == Grain::One ? columns_.stored_total(as_node(call), scope_) : nullptr)
        return column;
    Node *result = derive_parts(call, null_as_zero);
    if (result == nullptr && grain != Grain::One)
        result = derive_from_keys(call);
    if (result == nullptr && grain == Grain::AtMostOne)
        result = derive_from_lone_row(call);
    return result != nullptr ? labelled_like(as_node(call), result) : nullptr;
}

Node *Totals::total(Node *part, Oid type) const {
    if (part == nullptr)
        return nullptr;
    return cast_to(
        type, grain_ == Grain::One ? part : as_node(aggregate(sum_function(exprType(part)), part)));
}

Node *Totals::total_count(List *conditions) {
    return total(count(conditions), NUMERICOID);
}

Node *Totals::derive_parts(const Aggref *call, bool null_as_zero) {
    AggregateKind kind = aggregate_kind(call);
    Node *argument = aggregate_argument(call);
    List *conditions = conjuncts_of(as_node(call->aggfilter));
    // The order of a float sum shows in its result.
    if (kind == AggregateKind::Other || (call->aggorder != NIL && kind != AggregateKind::Extreme) ||
        (call->aggdistinct != NIL && !is_unique(argument)))
        return nullptr;
    List *counted = argument ? lappend(list_copy(conditions), is_not_null(argument)) : conditions;
    Aggref *plain = flat_copy(call);
    plain->aggdistinct = NIL;
    auto again = [&](Node *part) {
        return part == nullptr || grain_ == Grain::One ? part : roll_up(plain, part);
    };
    switch (kind) {
    case AggregateKind::Count: {
        Node *part = count(counted);
        return part && grain_ == Grain::One && !is<Var>(part) ? coalesce(part, int8_const(0))
                                                              : again(part);
    }
    case AggregateKind::Sum:
        return total(sum(argument, conditions, null_as_zero), call->aggtype);
    case AggregateKind::Extreme:
        return again(extreme(call, argument, conditions));
    case AggregateKind::Xor:
        return again(stored(kind, call, argument, conditions));
    case AggregateKind::Average: {
        // avg(real) adds in double precision, which sum(real) does not.
        argument = exprType(argument) == FLOAT4OID ? cast_to(FLOAT8OID, argument) : argument;
        Node *rows = total_count(counted);
        Node *whole = rows ? total(sum(argument, conditions, true), call->aggtype) : nullptr;
        if (whole == nullptr)
            return nullptr;
        Node *divisor =
            case_when(comparison(BTGreaterStrategyNumber, rows, numeric_const(0)), rows);
        return infix(whole, "/",
                     call->aggtype == NUMERICOID ? divisor : cast_to(FLOAT8OID, divisor));
    }
    default:
        return derive_variance(kind, argument, conditions);
    }
}

// The server's own formula, step by step, so that the scale of the result is the same too.
Node *Totals::derive_variance(AggregateKind kind, Node *argument, List *conditions) {
    Node *rows = total_count(lappend(list_copy(conditions), is_not_null(argument)));
    Node *plain = rows ? total(sum(argument, conditions), NUMERICOID) : nullptr;
    Node *squares = plain ? total(sum_of_squares(argument, conditions), NUMERICOID) : nullptr;
    if (squares == nullptr)
        return nullptr;
    assumed_.techniques.add(Technique::variance_from_sums);
    bool sample = kind == AggregateKind::VarianceSample || kind == AggregateKind::DeviationSample;
    Node *spread = infix(times(rows, squares), "-", times(plain, plain));
    Node *result =
        infix(spread, "/", times(rows, sample ? infix(rows, "-", numeric_const(1)) : rows));
    if (kind == AggregateKind::DeviationPopulation || kind == AggregateKind::DeviationSample) {
        // The root is rounded to the variance's scale. With this many more digits, rounding twice
        // cannot differ from rounding once.
        Node *scale = coalesce(call(F_SCALE, list_of(result)), int4_const(0));
        Node *length = call(F_LENGTH_TEXT, list_of(cast_to(TEXTOID, result)));
        Node *fine = call(F_ROUND_NUMERIC_INT4,
                          list_of(result, infix(times(length, int4_const(2)), "+", int4_const(4))));
        result = call(F_ROUND_NUMERIC_INT4, list_of(call(F_SQRT_NUMERIC, list_of(fine)), scale));
    }
    return case_when(comparison(BTGreaterStrategyNumber, rows, numeric_const(sample ? 1 : 0)),
                     case_when(comparison(BTLessEqualStrategyNumber, spread, numeric_const(0)),
                               numeric_const(0), result));
}

// With DISTINCT, how often a value occurs does not matter.
Node *Totals::derive_from_keys(const Aggref *call) {
    if (call->aggdistinct == NIL)
        return nullptr;
    Aggref *result = flat_copy(call);
    result->args = NIL;
    for (auto *entry : each<TargetEntry>(call->args)) {
        entry = flat_copy(entry);
        Node *value = as_node(entry->expr);
        // ORDER BY ... USING *< makes DISTINCT tell equal rows apart.
        bool exact = call->aggorder != NIL && type_is_rowtype(exprType(value));
        entry->expr = as_expr(exact ? computed(value) : columns_.compute_equal(value, scope_));
        if (entry->expr == nullptr)
            return nullptr;
        result->args = lappend(result->args, entry);
    }
    result->aggfilter = call->aggfilter ? as_expr(computed(as_node(call->aggfilter))) : nullptr;
    if (call->aggfilter != nullptr && result->aggfilter == nullptr)
        return nullptr;
    assumes_rows_ = true;
    assumed_.techniques.add(Technique::aggregate_keys);
    return as_node(result);
}

// Over one row or none, max() picks the stored value. It has to be NULL, or 0, over none.
Node *Totals::derive_from_lone_row(const Aggref *call) {
    AggregateKind kind = aggregate_kind(call);
    Node *column = columns_.stored_total(as_node(call), scope_);
    if (column == nullptr || kind == AggregateKind::Other ||
        !OidIsValid(max_function(call->aggtype)))
        return nullptr;
    Node *result = as_node(aggregate(max_function(call->aggtype), column));
    return kind == AggregateKind::Count ? coalesce(result, int8_const(0)) : result;
}

// Do no two of the query's joined rows have the same value, other than NULL?
bool Totals::is_unique(Node *argument) const {
    if (!is<Var>(argument) || alignment_.has_repeats)
        return false;
    Nest *joins = copy_nest(alignment_.whole);
    joins->conditions = lappend(joins->conditions, is_not_null(argument));
    normalise(joins);
    Determined rows(alignment_.range_table, list_of(argument));
    rows.follow(joins, Rows().with(joins, alignment_.range_table).facts());
    return rows.has_tables(all_tables(joins));
}

void Totals::blame(const Aggref *call, Mismatch &mismatch) {
    auto lacks = [&](Obstacle obstacle, const Aggref *missing) {
        mismatch.obstacle = std::min(mismatch.obstacle, obstacle);
        mismatch.subjects = list_append_unique(mismatch.subjects, const_cast<Aggref *>(missing));
    };
    AggregateKind kind = aggregate_kind(call);
    Node *argument = aggregate_argument(call);
    Node *filter = as_node(call->aggfilter);
    if (call->aggdistinct != NIL && !columns_.stored_total(as_node(call), scope_))
        return columns_.blame(as_node(call->args), scope_, mismatch);
    // Of a key, or of a table that the view lacks.
    if ((kind == AggregateKind::Sum || kind == AggregateKind::Count ||
         kind == AggregateKind::Average) &&
        computed(as_node(list_of(argument, filter))) != nullptr && row_count() == nullptr)
        return lacks(Obstacle::MissingAggregate, aggregate(F_COUNT_, nullptr));
    if (kind == AggregateKind::Average && call->aggdistinct == NIL && call->aggorder == NIL) {
        argument = exprType(argument) == FLOAT4OID ? cast_to(FLOAT8OID, argument) : argument;
        for (const Aggref *part : {aggregate(sum_function(exprType(argument)), argument, filter),
                                   aggregate(F_COUNT_ANY, argument, filter)})
            if (derive_parts(part, true) == nullptr)
                lacks(Obstacle::MissingAggregate, part);
        return;
    }
    bool rolls_up =
        grain_ == Grain::One || (argument ? roll_up(call, as_node(call)) != nullptr : true);
    lacks(rolls_up && !columns_.stored_total(as_node(call), scope_) ? Obstacle::MissingAggregate
                                                                    : Obstacle::NoRollUp,
          call);
}

} // namespace mvrewrite
