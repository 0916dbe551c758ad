// (a FULL JOIN b ON p) FULL JOIN c ON q  =  a FULL JOIN (b FULL JOIN c ON q) ON p
//
// if each ON reads just two of them and rejects the padding of either. With
// ON c.k = coalesce(a.k, b.k) the order matters.
#pragma once

#include "block/nest.h"

namespace mvrewrite {

// A tree of full joins in which the order does not matter: its inputs, and a FullJoin between two
// of them for each ON. Any other full join has its two sides as inputs.
struct FullChain {
    List *inputs = NIL; // Nest
    List *links = NIL;  // FullJoin
};

FullChain chain_of(const FullJoin *join);

} // namespace mvrewrite
