// The optimization rules: from an analysed statement to the statements on views that equal it.
#pragma once

#include "pg/memory.h"
#include "pipeline/draft.h"
#include "readiness/verdict.h"

namespace mvrewrite {

// The whole statement, with at least one block answered from a view.
struct Alternative {
    Query *query;    // normal form, sharing nodes with others: copy it before planning
    List *views;     // OIDs; each must be ready, also one that another view was put in place of
    List *guards;    // complete, the analysis phase's included
    Cost least_cost; // no plan of it costs less
};

// One view tried on one query block.
struct Attempt {
    Oid view;
    int block;     // from 1, in the order of the statement
    Reason reason; // none if it matched, whatever its readiness
    int distance;  // of a miss; the smaller, the less stands in the way
    Query *query;  // of a match: the statement with only this block rewritten; normal form
};

enum class Breadth {
    Best,    // stop when no further view can beat the cheapest so far
    Every,   // an alternative for every usable view
    Explain, // and an Attempt for every view on the statement's tables, usable or not
};

struct SearchState;

// The draft that the optimization phase works on. Its rules keep the meaning of Draft::query.
struct Search : Draft {
    Breadth breadth = Breadth::Best;
    // The first gate: the view's verdict if it may be used, else null. Asked at most once a view,
    // before it is loaded.
    FunctionRef<const Verdict *(Oid view)> usable;

    Vector<Alternative> alternatives; // the most promising first
    Vector<Attempt> attempts;
    bool cut_short = false;  // Breadth::Best left views untried
    bool aggregates = false; // some block aggregates a table that has views
    // What a cached plan depends on beyond its range table, even if there is no alternative.
    List *relations = NIL;

    bool shuns_remainders = false; // where another view can do without
    SearchState *state = nullptr;
};

// A microsecond's test on the statement as the planner hook receives it: false if no view can
// serve any part of it, or none of its tables has a view.
bool worth_searching(const Query *statement);

// In this order. Each takes a Search, does its work once, and returns false from then on.
bool find_candidates(Draft &draft);
bool match_views(Draft &draft);
bool build_alternatives(Draft &draft);

} // namespace mvrewrite
