// The cache of constraints. Each entry has a memory context, which passes to the transaction when
// the entry is invalidated, since a caller may still be reading it.
#include "expr/constraints_catalog.h"

extern "C" {
#include "access/xact.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

using Key = std::pair<Oid, bool>; // the table, and whether its children count

struct Cache {
    FlatMap<Key, DeclaredConstraints *> entries;
    Constraints none{};
    uint64 invalidations = 0;
};

void invalidate(Datum argument, Oid relation) {
    auto *cache = reinterpret_cast<Cache *>(DatumGetPointer(argument));
    cache->invalidations++;
    for (auto entry = cache->entries.begin(); entry != cache->entries.end();) {
        if (relation != InvalidOid && !list_member_oid(entry->second->relations, relation)) {
            ++entry;
            continue;
        }
        MemoryContext context = GetMemoryChunkContext(entry->second);
        if (TopTransactionContext != nullptr)
            MemoryContextSetParent(context, TopTransactionContext);
        else
            MemoryContextDelete(context);
        entry = cache->entries.erase(entry);
    }
}

Cache &the_cache() {
    static Cache *cache = nullptr;
    if (cache == nullptr) {
        cache = in_context(CacheMemoryContext, [] { return make<Cache>(); });
        CacheRegisterRelcacheCallback(invalidate, PointerGetDatum(cache));
    }
    return *cache;
}

// Leaves behind the catalog rows that the reader looked at.
DeclaredConstraints *compact_copy(const DeclaredConstraints &source) {
    auto *copy = make<DeclaredConstraints>(source);
    copy->not_null = bms_copy(source.not_null);
    copy->relations = list_copy(source.relations);
    for (UniqueKey &key : copy->keys)
        key.columns = list_copy(key.columns);
    for (ForeignKey &key : copy->foreign_keys) {
        key.columns = list_copy(key.columns);
        key.referenced_columns = list_copy(key.referenced_columns);
    }
    return copy;
}

const DeclaredConstraints &look_up(Oid table, bool with_children) {
    Cache &cache = the_cache();
    Key key{table, with_children};
    if (auto found = cache.entries.find(key); found != cache.entries.end())
        return *found->second;

    uint64 invalidations = cache.invalidations;
    MemoryContext context =
        AllocSetContextCreate(TopTransactionContext, "mvrewrite constraints", ALLOCSET_SMALL_SIZES);
    MemoryContext scratch =
        AllocSetContextCreate(context, "mvrewrite catalog rows", ALLOCSET_DEFAULT_SIZES);
    auto *read = in_context(scratch, [&] { return read_constraints(table, with_children); });
    auto *entry = in_context(context, [&] { return compact_copy(*read); });
    MemoryContextDelete(scratch);
    if (cache.invalidations == invalidations) { // else it may be out of date already
        cache.entries.emplace(key, entry);
        MemoryContextSetParent(context, CacheMemoryContext);
    }
    return *entry;
}

} // namespace

const Constraints &constraints_of(const RangeTblEntry *rte) {
    if (rte->rtekind != RTE_RELATION)
        return the_cache().none;
    return look_up(rte->relid, rte->inh);
}

bool constraints_hold_for(Oid table, Snapshot snapshot) {
    // Our own transaction checked its new constraint against the latest rows, which are the ones
    // that it sees under READ COMMITTED alone.
    auto is_visible = [&](TransactionId author) {
        if (TransactionIdPrecedes(author, snapshot->xmin))
            return true;
        return TransactionIdIsCurrentTransactionId(author) ? !IsolationUsesXactSnapshot()
                                                           : !XidInMVCCSnapshot(author, snapshot);
    };
    // A partitioned table has no rows of its own, and any other has no fewer constraints than its
    // whole family.
    return all_of(look_up(table, false).authors, is_visible);
}

} // namespace mvrewrite
