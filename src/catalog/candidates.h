// The views that might serve a block, found and ranked by their signatures alone.
#pragma once

#include "block/block.h"
#include "catalog/signature.h"

namespace mvrewrite {

struct RankedView {
    Oid view;
    const Signature *signature;
    Cost least_cost; // of reading it, with the best luck that its indexes could bring
    Cost scan_cost;  // of reading all of it
};

// The cheapest first. `tables` are the OIDs that the level reads, in its subqueries too. With
// `sift` off, every view on any of them is a candidate.
Vector<RankedView> candidates_for(const Block &block, const List *tables, bool repeats_matter,
                                  bool sift);

// Does the table have a view that can answer a query which neither groups nor ignores repeats?
bool has_view_of_rows(Oid table);

// A guess at the cost of reading a table, from pg_class alone.
Cost table_scan_cost(Oid table);

} // namespace mvrewrite
