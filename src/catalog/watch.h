// Tells whether something cached from the catalogs still holds.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Start one before reading, and add each relation before reading about it.
class Watch {
public:
    Watch();

    void add(Oid relation);
    // For something derived from another cached thing, once that is at hand.
    void add_all(const Watch &other);
    // Also functions, aggregates, types, enum labels, text search configurations and roles.
    void add_definitions() { definitions_ = true; }

    // Has none of them been invalidated since? One comparison while nothing watched changes.
    bool holds();

private:
    Vector<Oid> relations_;
    uint64 checked_at_;
    bool definitions_ = false;
};

// A context for one cached thing. It dies with the current context until it is kept.
MemoryContext new_cache_context();
void keep_cache_context(MemoryContext context);
// Frees it at the end of the transaction, since callers may still hold pointers into it.
void retire_cache_context(MemoryContext context);

// Values by OID that live as long as the backend. A Value has its own `context`.
template <class Value>
class OidCache {
public:
    Value *find(Oid key) const {
        auto *entry =
            table_ ? static_cast<Entry *>(hash_search(table_, &key, HASH_FIND, nullptr)) : nullptr;
        return entry ? entry->value : nullptr;
    }

    // Replaces the key's value by a new one, which `fill` completes in the value's context.
    Value *build(Oid key, FunctionRef<void(Value &)> fill) {
        MemoryContext context = new_cache_context();
        Value *value = in_context(context, [&] {
            auto *made = make<Value>();
            made->context = context;
            fill(*made);
            return made;
        });
        if (table_ == nullptr) {
            HASHCTL control{};
            control.keysize = sizeof(Oid);
            control.entrysize = sizeof(Entry);
            table_ = hash_create("mvrewrite cache", 64, &control, HASH_ELEM | HASH_BLOBS);
        }
        bool found = false;
        auto *entry = static_cast<Entry *>(hash_search(table_, &key, HASH_ENTER, &found));
        if (found)
            retire_cache_context(entry->value->context);
        keep_cache_context(context);
        return entry->value = value;
    }

    // For a Value with a `watch`: the cached one while that holds, or else a new one.
    Value *get(Oid key, FunctionRef<void(Value &)> fill) {
        Value *value = find(key);
        return value != nullptr && value->watch.holds() ? value : build(key, fill);
    }

private:
    struct Entry {
        Oid key;
        Value *value;
    };
    HTAB *table_ = nullptr;
};

} // namespace mvrewrite
