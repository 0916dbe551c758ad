// The one table of what we know about built-in aggregates.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

enum class AggregateKind {
    Count,
    Sum,
    Extreme, // min, max, bool_and, bool_or, bit_and, bit_or: repeats and grouping do not matter
    Xor,
    Average,
    VariancePopulation,
    VarianceSample,
    DeviationPopulation,
    DeviationSample,
    Other,
};

AggregateKind aggregate_kind(const Aggref *call);

// Is it the first value in some order, as min, max, bool_and and bool_or are? An index can answer
// it.
bool is_extremum(Oid function);

// One name for aggregates that have two, such as stddev and stddev_samp.
Oid standard_aggregate(Oid function);

// The first argument, or null for count(*).
Node *aggregate_argument(const Aggref *call);

// The aggregate over a whole, from `part`, its value over each piece of a partition of the rows.
// The result has the call's type, and its value over no rows. Null if the call does not roll up.
// Pieces that fail `filter` are left out.
Node *roll_up(const Aggref *call, Node *part, Node *filter = nullptr);

// The built-in sum of this type, or InvalidOid.
Oid sum_function(Oid type);

} // namespace mvrewrite
