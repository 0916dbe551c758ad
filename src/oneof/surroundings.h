// What a statement runs inside of.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

struct Surroundings {
    bool writing = false;    // a command that writes, or checks a constraint
    bool explaining = false; // EXPLAIN
    int executors = 0;       // that EXPLAIN found running
};

inline Surroundings current_surroundings;

// Runs a utility command inside them. An error ends them too.
void run_within(Surroundings inner, FunctionRef<void()> work);

// Does it write what it reads?
inline bool stores_rows(const QueryDesc *query) {
    return query->operation != CMD_SELECT || query->plannedstmt->hasModifyingCTE ||
           (query->dest != nullptr && query->dest->mydest == DestIntoRel);
}

// Counts an executor that has just started, for as long as its memory lives.
void count_executor(const QueryDesc *query);

inline void surround_with(const QueryDesc *query) {
    if (stores_rows(query) || current_surroundings.explaining)
        count_executor(query);
}

// Is this the statement that EXPLAIN shows, and not one that its plan runs?
bool is_being_explained();

// Could what a query reads here be stored, or decide a constraint? Then max_staleness and
// trust_unknown do not apply.
bool must_be_exact();

} // namespace mvrewrite
