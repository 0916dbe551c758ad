#include "pg/relation_cache.h"

extern "C" {
#include "utils/hsearch.h"
}

namespace mvrewrite {
namespace {

constexpr Size largest_block = 4096;

struct Entry {
    Oid relation;
    MemoryContext context;
    void *value;
};

// Callers may still hold pointers into it.
void retire(const Entry &entry) {
    MemoryContextSetParent(entry.context, TopTransactionContext);
}

} // namespace

[[gnu::hot]] void *CacheTable::look_up(Oid relation) const {
    if (entries_ == nullptr)
        return nullptr;
    auto *entry = static_cast<Entry *>(hash_search(entries_, &relation, HASH_FIND, nullptr));
    last_relation_ = relation;
    return last_value_ = entry != nullptr ? entry->value : nullptr;
}

void *CacheTable::build(Oid relation, FunctionRef<void *(MemoryContext)> fill) {
    if (entries_ == nullptr) {
        HASHCTL control{};
        control.keysize = sizeof(Oid);
        control.entrysize = sizeof(Entry);
        entries_ = hash_create("mvrewrite cache", 64, &control, HASH_ELEM | HASH_BLOBS);
    }
    if (hash_get_num_entries(entries_) >= crowded_at_)
        forget_dropped_relations();

    // After an error it goes with the transaction.
    MemoryContext context =
        AllocSetContextCreate(TopTransactionContext, "mvrewrite cache entry",
                              ALLOCSET_SMALL_MINSIZE, ALLOCSET_SMALL_INITSIZE, largest_block);
    void *value = in_context(context, [&] { return fill(context); });
    bool found = false;
    auto *entry = static_cast<Entry *>(hash_search(entries_, &relation, HASH_ENTER, &found));
    if (found)
        retire(*entry);
    MemoryContextSetParent(context, CacheMemoryContext);
    *entry = {relation, context, value};
    last_value_ = nullptr;
    return value;
}

// Nobody asks about those again, and a connection may go through millions of temporary tables.
void CacheTable::forget_dropped_relations() {
    HASH_SEQ_STATUS scan;
    last_value_ = nullptr;
    hash_seq_init(&scan, entries_);
    while (auto *entry = static_cast<Entry *>(hash_seq_search(&scan))) {
        if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(entry->relation)))
            continue;
        retire(*entry);
        hash_search(entries_, &entry->relation, HASH_REMOVE, nullptr);
    }
    crowded_at_ = std::max(crowded_at_, 2 * static_cast<long>(hash_get_num_entries(entries_)));
}

} // namespace mvrewrite
