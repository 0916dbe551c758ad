// What a statement runs inside of.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

// The outermost executor of some kind. One that fails is never ended, but takes its
// subtransaction with it.
class Outermost {
public:
    void start(const QueryDesc *query);
    void end(const QueryDesc *query) { query_ = query != query_ ? query_ : nullptr; }
    bool is_running() const;

private:
    const QueryDesc *query_ = nullptr;
    LocalTransactionId transaction_ = 0;
    SubTransactionId subtransaction_ = 0;
};

struct Surroundings {
    bool writing = false;    // a command that writes, or checks a constraint
    bool explaining = false; // EXPLAIN
    Outermost explained = {};
};

inline Surroundings current_surroundings;
inline Outermost writing_executor;

// Runs a utility command inside them. An error ends them too.
void run_within(Surroundings inner, FunctionRef<void()> work);

// Does it write what it reads?
inline bool stores_rows(const QueryDesc *query) {
    return query->operation != CMD_SELECT || query->plannedstmt->hasModifyingCTE ||
           (query->dest != nullptr && query->dest->mydest == DestIntoRel);
}

inline void enter_executor(const QueryDesc *query) {
    if (stores_rows(query))
        writing_executor.start(query);
    if (current_surroundings.explaining)
        current_surroundings.explained.start(query);
}

inline void leave_executor(const QueryDesc *query) {
    writing_executor.end(query);
    current_surroundings.explained.end(query);
}

// Is this the statement that EXPLAIN shows, and not one that its plan runs?
bool is_being_explained();

// Could what a query reads here be stored, or decide a constraint? Then max_staleness and
// trust_unknown do not apply.
bool must_be_exact();

} // namespace mvrewrite
