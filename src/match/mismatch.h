// Why a view does not match, kept as trees: most mismatches are never put into words.
#pragma once

#include "block/reason.h"
#include "pg/node.h"

namespace mvrewrite {

// From the farthest miss to the nearest.
enum class Obstacle {
    UnsupportedQuery,
    DifferentQuery,
    TooManyMappings,
    ExtraTable,
    JoinsDiffer,
    NeedsRows,
    ViewFilter,
    GroupingSets,
    ViewHaving,
    NoWitness,
    Setting,
    InexactKey,
    NoRollUp,
    MissingColumn,
    MissingAggregate,
};

struct Mismatch {
    Obstacle obstacle = Obstacle::DifferentQuery;
    List *subjects = NIL;       // the expressions at fault, over `range_table`
    const char *word = nullptr; // or the clause, table or setting
    const List *range_table = NIL;

    // The smaller, the less stands in the way.
    int distance() const;
};

Reason describe(const Mismatch &mismatch, Oid view);

} // namespace mvrewrite
