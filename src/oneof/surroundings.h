// What a statement runs inside of.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

struct Surroundings {
    bool writing = false;    // a statement that writes, or checks a constraint
    bool explaining = false; // EXPLAIN, before it runs the plan
};

const Surroundings &surroundings();
// Runs `work` inside them. An error ends them too.
void run_within(Surroundings inner, FunctionRef<void()> work);

// Could what a query reads here be stored, or decide a constraint? Then max_staleness and
// trust_unknown do not apply.
bool must_be_exact();

} // namespace mvrewrite
