// Reads a table's constraints from the catalogs. expr/constraints.h caches the result.
#pragma once

#include "expr/constraints.h"

namespace mvrewrite {

struct DeclaredConstraints : Constraints {
    FlatSet<TransactionId> authors; // the transactions that wrote their catalog rows
};

// In the current memory context. A table that is gone has no constraints.
DeclaredConstraints *read_constraints(Oid table, bool with_children);

} // namespace mvrewrite
