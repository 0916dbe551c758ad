// What a rewrite claims about a view's buckets. Whether a claim is true can depend on the zones of
// the session and of the refresh, on parameters, and on the range of the data; then it is a guard.
#pragma once

#include "match/time_keys.h"
#include "pg/walk.h"

namespace mvrewrite::chrono {

enum class Claim : int32 {
    Reversible, // the key's representative is in its bucket; part of the next three
    Constant,   // the query's expression is the same throughout a bucket
    Aligned,    // it is a comparison that turns at a bucket boundary
    Threshold,  // it is a comparison that turns at the given time
    SameValue,  // it is the key
    Determines, // rows that agree in it agree in the key
    SameZone,   // the session has the refresh's zone, by whatever name
};

struct Case {
    Claim claim;
    const Chain *key = nullptr;
    AttrNumber range_column = 0;
    const Chain *query = nullptr;
    List *inputs = NIL; // of the query's chain
    Micros threshold = 0;
};

inline bool has_parameter(const Node *expression) {
    return any_node(expression, [](Node *node) { return is<Param>(node); });
}

// Adds a guard if the claim needs one. False if it is not true today.
bool make_claim(const StoredView &view, const Case &claimed, List *&guards);

} // namespace mvrewrite::chrono
