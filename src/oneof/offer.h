// Runs the pipeline on a statement, and turns what it finds into branches.
#pragma once

#include "oneof/choice.h"
#include "oneof/view_gate.h"
#include "pipeline/pipeline.h"
#include "rewrite/search.h"

namespace mvrewrite {

struct OfferRequest {
    Breadth breadth = Breadth::Best;
    ParamListInfo params = nullptr;
    bool views_allowed = true; // if not, only plugins' phases have work to do
    const Observer *observer = nullptr;
    Search **search = nullptr; // receives the search, if there was one
};

// The views that pass the first gate stay locked by it.
Offer *make_offer(const Original &original, ViewGate &gate, const OfferRequest &request);

// Does a view with this verdict belong in the offer?
bool may_be_chosen(const Verdict &verdict, const Offer &offer, const ViewGate &gate);

} // namespace mvrewrite
