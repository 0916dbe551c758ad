// Tells whether something cached from the catalogs still holds.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Start one before reading, and add each relation before reading about it.
class Watch {
public:
    Watch();

    void add(Oid relation);
    // For relations that only the reading has brought to light. If anything at all was invalidated
    // since the start, the watch fails.
    void add_afterwards(const List *relations);
    // For something derived from another cached thing, once that is at hand.
    void add_all(const Watch &other);
    // Also functions, operators, aggregates, enum labels, text search objects, event triggers and
    // roles.
    void add_definitions() { definitions_ = true; }
    // Also all types and casts. Each temporary table brings a type, so this is for the few who
    // must.
    void add_types() { types_ = true; }

    // Has none of them been invalidated since? One comparison while nothing watched changes.
    bool holds();

private:
    Vector<Oid> relations_;
    uint64 checked_at_;
    uint32 invalidations_at_start_;
    bool definitions_ = false;
    bool types_ = false;
};

} // namespace mvrewrite
