// A level of the statement, with the views that match it.
#pragma once

#include "catalog/candidates.h"
#include "match/match.h"
#include "rewrite/search.h"

namespace mvrewrite {

struct SiteMatch {
    const Match *match;
    Cost least_cost; // of the view alone
    Cost estimate;   // of the view and of the tables that are still read
};

struct Site {
    Query *level;
    bool repeats_matter;
    std::optional<Block> block{}; // only if there are candidates
    Vector<RankedView> candidates{};
    bool is_promising = false; // Breadth::Explain lists views that their signatures rule out, too
    bool is_matched = false;
    Vector<SiteMatch> matches{}; // the most promising first
};

struct SearchState {
    FlatMap<const Query *, Site *> sites; // also of the levels that rewriting has made
    Vector<Site *> blocks;                // of the statement itself, that have candidates, in order
    FlatMap<Oid, const Verdict *> verdicts;
    bool has_unplannable_join = false;
    bool is_matched = false;
    bool is_built = false;
};

// The level's site, with its candidates found.
Site &site_of(Search &search, Query *level, bool repeats_matter);

// Tries its candidates, once. `number` is the block's, or 0 for a level that is not the
// statement's.
void match_site(Search &search, Site &site, int number);

// Calls `visit` for each subquery of the level, saying whether repeated rows in it would matter.
void for_each_inner_level(Query *level, bool repeats_matter,
                          FunctionRef<void(Query *, bool)> visit);

} // namespace mvrewrite
