// A whole statement with a view in each block that has one. Only the best combination, and those
// that differ from it in one block, are built: five blocks with two choices each have 32.
#pragma once

#include "rewrite/site.h"

namespace mvrewrite {

// How a combination departs from the best view in every block.
struct Preference {
    Oid view = InvalidOid; // take this one wherever it matches
    int skipped = -1;      // leave out this step
};

struct Combination {
    Alternative alternative;
    Vector<const Match *> steps;   // outermost first
    Bitmapset *doubtful = nullptr; // the steps that may well cost more than they save
};

Combination combine(Search &search, const Preference &preference);

// The statement with nothing but this match applied.
Query *with_one_match(const Search &search, const Site &site, const Match &match);

} // namespace mvrewrite
