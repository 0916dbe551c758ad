// A view with grouping sets is one view for each set whose rows can be picked out.
#pragma once

#include "match/alignment.h"

namespace mvrewrite {

struct ViewGrouping {
    List *keys;
    List *selector; // conditions over the view's columns that keep only this set's rows
};

// The coarsest first. A view without grouping sets has one.
Vector<ViewGrouping> groupings_of(const Alignment &alignment);

} // namespace mvrewrite
