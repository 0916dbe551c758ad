// A view's definition, analysed as a query would be, and cached.
#pragma once

#include "block/block.h"
#include "expr/stability.h"

namespace mvrewrite {

struct Definition {
    Oid view;
    Oid owner;
    Query *query; // normal form; one output for each column of the view
    Block block;
    List *columns;   // a Var of varno 0 for each, with the types that the view stores
    List *relations; // OIDs: the view, and every table and plain view that the definition rests on
    SettingSet settings;
    // Those under which the analysis computed constants, and which every match thus relies on.
    SettingSet folded_settings;
};

// Null if the view is gone or has no normal form. It takes no lock, and stays valid until the end
// of the transaction. Copy what you change.
const Definition *definition_of(Oid view);

} // namespace mvrewrite
