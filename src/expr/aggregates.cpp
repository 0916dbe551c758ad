#include "expr/aggregates.h"

#include "expr/build.h"
#include "pg/catalog_row.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
}

namespace mvrewrite {
namespace {

bool is_built_in_extreme(Oid function) {
    return function < FirstGenbkiObjectId && is_extremum(function);
}

} // namespace

AggregateKind aggregate_kind(const Aggref *call) {
    // clang-format off
    switch (call->aggfnoid) {
    case F_COUNT_: case F_COUNT_ANY:
        return AggregateKind::Count;
    case F_SUM_INT2: case F_SUM_INT4: case F_SUM_INT8: case F_SUM_NUMERIC:
    case F_SUM_FLOAT4: case F_SUM_FLOAT8: case F_SUM_MONEY: case F_SUM_INTERVAL:
        return AggregateKind::Sum;
    case F_AVG_INT2: case F_AVG_INT4: case F_AVG_INT8: case F_AVG_NUMERIC:
    case F_AVG_FLOAT4: case F_AVG_FLOAT8: case F_AVG_INTERVAL:
        return AggregateKind::Average;
    case F_BIT_AND_INT2: case F_BIT_AND_INT4: case F_BIT_AND_INT8: case F_BIT_AND_BIT:
    case F_BIT_OR_INT2: case F_BIT_OR_INT4: case F_BIT_OR_INT8: case F_BIT_OR_BIT:
        return AggregateKind::Extreme;
    case F_BIT_XOR_INT2: case F_BIT_XOR_INT4: case F_BIT_XOR_INT8: case F_BIT_XOR_BIT:
        return AggregateKind::Xor;
    // Not those of floats, where the formula from sums cancels catastrophically.
    case F_VAR_POP_INT2: case F_VAR_POP_INT4: case F_VAR_POP_INT8: case F_VAR_POP_NUMERIC:
        return AggregateKind::VariancePopulation;
    case F_VAR_SAMP_INT2: case F_VAR_SAMP_INT4: case F_VAR_SAMP_INT8: case F_VAR_SAMP_NUMERIC:
    case F_VARIANCE_INT2: case F_VARIANCE_INT4: case F_VARIANCE_INT8: case F_VARIANCE_NUMERIC:
        return AggregateKind::VarianceSample;
    case F_STDDEV_POP_INT2: case F_STDDEV_POP_INT4: case F_STDDEV_POP_INT8:
    case F_STDDEV_POP_NUMERIC:
        return AggregateKind::DeviationPopulation;
    case F_STDDEV_SAMP_INT2: case F_STDDEV_SAMP_INT4: case F_STDDEV_SAMP_INT8:
    case F_STDDEV_SAMP_NUMERIC: case F_STDDEV_INT2: case F_STDDEV_INT4: case F_STDDEV_INT8:
    case F_STDDEV_NUMERIC:
        return AggregateKind::DeviationSample;
    default:
        return is_built_in_extreme(call->aggfnoid) ? AggregateKind::Extreme : AggregateKind::Other;
    }
    // clang-format on
}

Oid standard_aggregate(Oid function) {
    constexpr std::pair<Oid, Oid> synonyms[] = {
        {F_EVERY, F_BOOL_AND},
        {F_STDDEV_INT2, F_STDDEV_SAMP_INT2},
        {F_STDDEV_INT4, F_STDDEV_SAMP_INT4},
        {F_STDDEV_INT8, F_STDDEV_SAMP_INT8},
        {F_STDDEV_NUMERIC, F_STDDEV_SAMP_NUMERIC},
        {F_STDDEV_FLOAT4, F_STDDEV_SAMP_FLOAT4},
        {F_STDDEV_FLOAT8, F_STDDEV_SAMP_FLOAT8},
        {F_VARIANCE_INT2, F_VAR_SAMP_INT2},
        {F_VARIANCE_INT4, F_VAR_SAMP_INT4},
        {F_VARIANCE_INT8, F_VAR_SAMP_INT8},
        {F_VARIANCE_NUMERIC, F_VAR_SAMP_NUMERIC},
        {F_VARIANCE_FLOAT4, F_VAR_SAMP_FLOAT4},
        {F_VARIANCE_FLOAT8, F_VAR_SAMP_FLOAT8},
    };
    for (auto [synonym, standard] : synonyms)
        if (function == synonym)
            return standard;
    return function;
}

Node *aggregate_argument(const Aggref *call) {
    return call->args != NIL ? as_node(first<TargetEntry>(call->args)->expr) : nullptr;
}

Oid sum_function(Oid type) {
    switch (type) {
    case INT2OID:
        return F_SUM_INT2;
    case INT4OID:
        return F_SUM_INT4;
    case INT8OID:
        return F_SUM_INT8;
    case NUMERICOID:
        return F_SUM_NUMERIC;
    case FLOAT4OID:
        return F_SUM_FLOAT4;
    case FLOAT8OID:
        return F_SUM_FLOAT8;
    case MONEYOID:
        return F_SUM_MONEY;
    case INTERVALOID:
        return F_SUM_INTERVAL;
    default:
        return InvalidOid;
    }
}

Node *roll_up(const Aggref *call, Node *part, Node *filter) {
    AggregateKind kind = aggregate_kind(call);
    if (kind != AggregateKind::Extreme && (call->aggdistinct != NIL || call->aggorder != NIL))
        return nullptr;
    switch (kind) {
    case AggregateKind::Count:
    case AggregateKind::Sum: {
        Node *total =
            cast_to(call->aggtype, as_node(aggregate(sum_function(exprType(part)), part, filter)));
        return kind == AggregateKind::Count ? coalesce(total, int8_const(0)) : total;
    }
    case AggregateKind::Extreme:
    case AggregateKind::Xor: {
        Aggref *again = aggregate(call->aggfnoid, part, filter);
        again->aggtype = call->aggtype;
        again->aggcollid = call->aggcollid;
        again->inputcollid = call->inputcollid;
        return as_node(again);
    }
    default:
        return nullptr;
    }
}

bool is_extremum(Oid function) {
    return OidIsValid(
        GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggsortop, ObjectIdGetDatum(function)));
}

} // namespace mvrewrite
