// What has been invalidated since a given time. A branch lies outside the plan cache's locks, and
// may be planned after its carrier was cached, so the cache cannot vouch for it.
#pragma once

#include "pg/list.h"

namespace mvrewrite {

inline uint64 relation_count = 0; // of relcache invalidations so far

class InvalidationStamp {
public:
    static InvalidationStamp now();

    // Has one of the relations changed since, or with `definitions` any function or type? May say
    // so in vain. If not, the stamp moves on, so that the next call has less to look at.
    bool outdated(const List *relations, bool definitions);

private:
    uint64 relations_ = 0;
    uint64 definitions_ = 0;
};

// Changes whenever a privilege may have.
uint64 privilege_clock();

void watch_invalidations();

} // namespace mvrewrite
