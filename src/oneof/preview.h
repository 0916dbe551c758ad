// What OneOf would do with a statement now, without running it.
#pragma once

#include "pipeline/pipeline.h"
#include "rewrite/search.h"

namespace mvrewrite {

struct Outcome {
    List *views;
    Query *query;             // the alternative, in normal form
    Reason reason;            // why the gate or a guard drops it
    std::optional<Cost> cost; // the planner's, unless it was dropped
    bool chosen;
};

struct Preview {
    // Why no view may serve: "disabled", "row_security" or "no_privilege". With the last, all else
    // is empty.
    Reason refusal;
    Vector<Attempt> attempts; // as of Breadth::Explain
    Vector<Outcome> outcomes;
    Cost base_cost = 0;
};

// `statement` has been through the rewriter, and is not changed. Without `params`, guards on
// parameters are taken to hold. Without `choose` nothing is planned, and there are no outcomes.
Preview preview(const Query *statement, const char *text, ParamListInfo params, bool choose = true,
                const Observer *observer = nullptr);

// A view's readiness as a reading statement would find it now. It never waits.
Verdict preview_readiness(Oid view);

} // namespace mvrewrite
