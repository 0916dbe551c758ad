// Whether every row that passes some conditions passes another. "No" means "not proved".
#pragma once

#include "expr/equivalences.h"
#include "pg/memory.h"

namespace mvrewrite {

struct Premises {
    const List *conditions;      // none of them volatile
    const Equivalences &classes; // of those conditions
    // What else is known of the rows that pass them.
    FunctionRef<bool(const Node *)> never_null;
};

bool implies(const Premises &premises, const Node *goal);

// The same for one execution, whose parameters and stable calls have values.
bool implies_for_execution(const List *conditions, const Node *goal, ParamListInfo params);

} // namespace mvrewrite
