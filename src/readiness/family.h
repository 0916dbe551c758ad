// A table's family is itself, its descendants and all their ancestors: every relation through which
// a statement can write its rows. Reading one takes no lock.
#pragma once

#include "pg/relation_cache.h"

namespace mvrewrite {

struct Member {
    Oid relation;
    Oid parent; // the first, if it has several
    // Names the hierarchy, for the change log and the gates. It is the row type of the topmost
    // ancestor: an OID that belongs to no relation, and so can serve as a relation lock's tag.
    Oid tree;
    char kind; // relkind
    int depth; // below the top
    Oid filenode;
    uint64 ancestry; // hashes the pg_inherits rows above it
    uint64 triggers; // hashes our triggers on it and above it; 0 if one is missing or disabled
    bool has_own_triggers;
    bool is_temporary;
    bool is_detaching;       // it, or an ancestor, is half-way through DETACH CONCURRENTLY
    bool is_inside;          // the table or a descendant, not merely an ancestor of one
    const char *untrackable; // "an unlogged table" and the like, or null

    bool is_leaf() const { return is_inside && kind != RELKIND_PARTITIONED_TABLE; }
    bool needs_triggers() const { return kind != RELKIND_MATVIEW && !is_temporary; }
};

struct Family {
    MemoryContext context;
    Watch watch;
    FlatMap<Oid, Member> members; // none if the table is gone
};

// Cached, and valid until the end of the transaction.
const Family &family_of(Oid table);

// The OIDs of the relation and all its ancestors.
List *with_ancestors(Oid relation);

} // namespace mvrewrite
