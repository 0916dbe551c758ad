#include "pg/relation_cache.h"

#include "pg/memory.h"

extern "C" {
#include "utils/hsearch.h"
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

struct Entry {
    Oid relation;
    const void *value;
    MemoryContext home;
    List *relations;
};

} // namespace

void RelationCacheBase::invalidate(Oid relation) {
    invalidations_++;
    HASH_SEQ_STATUS scan;
    hash_seq_init(&scan, entries_);
    while (auto *entry = static_cast<Entry *>(hash_seq_search(&scan))) {
        if (OidIsValid(relation) && !list_member_oid(entry->relations, relation))
            continue;
        if (TopTransactionContext != nullptr)
            MemoryContextSetParent(entry->home, TopTransactionContext);
        else
            MemoryContextDelete(entry->home);
        hash_search(entries_, &entry->relation, HASH_REMOVE, nullptr);
    }
}

const void *RelationCacheBase::get(Oid relation, Load load) {
    if (entries_ == nullptr) {
        HASHCTL control{};
        control.keysize = sizeof(Oid);
        control.entrysize = sizeof(Entry);
        entries_ = hash_create(name_, 32, &control, HASH_ELEM | HASH_BLOBS);
        auto invalidate_all = [](Datum, Oid changed) {
            for (RelationCacheBase *cache = first_cache; cache != nullptr; cache = cache->next_)
                cache->invalidate(changed);
        };
        if (first_cache == nullptr)
            CacheRegisterRelcacheCallback(invalidate_all, 0);
        next_ = std::exchange(first_cache, this);
    }
    if (auto *entry = static_cast<Entry *>(hash_search(entries_, &relation, HASH_FIND, nullptr)))
        return entry->value;

    uint64 invalidations = invalidations_;
    MemoryContext home =
        AllocSetContextCreate(TopTransactionContext, "mvrewrite cache entry",
                              ALLOCSET_SMALL_MINSIZE, ALLOCSET_SMALL_INITSIZE, 4096);
    MemoryContextSetIdentifier(home, name_);
    MemoryContext scratch =
        AllocSetContextCreate(home, "mvrewrite scratch", ALLOCSET_DEFAULT_SIZES);
    List *relations = NIL;
    const void *value = in_context(scratch, [&] { return load(*this, relation, home, relations); });
    relations = in_context(home, [&] { return list_copy(relations); });
    MemoryContextDelete(scratch);
    if (invalidations == invalidations_) { // else it may be out of date already
        *static_cast<Entry *>(hash_search(entries_, &relation, HASH_ENTER, nullptr)) = {
            relation, value, home, relations};
        MemoryContextSetParent(home, CacheMemoryContext);
    }
    return value;
}

} // namespace mvrewrite
