// Both gates: the readiness of views under one snapshot. A view that passes stays locked, so that
// no refresh can slip between its verdict and its scan. It never waits.
#pragma once

#include "pg/memory.h"
#include "readiness/verdict.h"

namespace mvrewrite {

class ViewGate {
public:
    // With `exact`, max_staleness and trust_unknown do not apply.
    ViewGate(Snapshot snapshot, Moment moment, bool exact)
        : snapshot_(snapshot), moment_(moment), exact_(exact) {}

    Snapshot snapshot() const { return snapshot_; }
    Moment moment() const { return moment_; }
    bool trusts_unknown() const;

    // With the readiness providers' say. Taken once for as long as the view stays locked.
    const Verdict &verdict(Oid view);
    // Unlocks the views that passed, but for `kept`, and forgets their verdicts.
    void release(const List *kept = NIL);

private:
    Verdict judge(Oid view) const;
    void ask_providers(Oid view, Verdict &verdict) const;

    Snapshot snapshot_;
    Moment moment_;
    bool exact_;
    FlatMap<Oid, Verdict *> verdicts_;
};

} // namespace mvrewrite
