// A backend's caches of what it has worked out about relations. A value that is replaced stays
// readable until the transaction ends.
#pragma once

#include "pg/list.h"
#include "pg/watch.h"

struct HTAB;

namespace mvrewrite {

// The part of OidCache that needs no type.
class CacheTable {
public:
    void *find(Oid relation) const {
        return relation == last_relation_ && last_value_ != nullptr ? last_value_
                                                                    : look_up(relation);
    }
    // `fill` runs in the new value's own context, which it is given, and returns the value.
    void *build(Oid relation, FunctionRef<void *(MemoryContext)> fill);

private:
    void *look_up(Oid relation) const;
    void forget_dropped_relations();

    // A writer asks about the same table several times a statement.
    mutable Oid last_relation_ = InvalidOid;
    mutable void *last_value_ = nullptr;
    HTAB *entries_ = nullptr;
    long crowded_at_ = 1024; // entries
};

// Values by the OID of a relation. A Value has its own `context`.
template <class Value>
class OidCache {
public:
    Value *find(Oid relation) const { return static_cast<Value *>(table_.find(relation)); }

    // Replaces the relation's value by a new one, which `fill` completes in the value's context.
    Value *build(Oid relation, FunctionRef<void(Value &)> fill) {
        return static_cast<Value *>(table_.build(relation, [&](MemoryContext context) -> void * {
            auto *value = make<Value>();
            value->context = context;
            fill(*value);
            return value;
        }));
    }

    // For a Value with a `watch`: the cached one while that holds, or else a new one.
    Value *get(Oid relation, FunctionRef<void(Value &)> fill) {
        Value *value = find(relation);
        return value != nullptr && value->watch.holds() ? value : build(relation, fill);
    }

private:
    CacheTable table_;
};

// An OidCache for a loader that leaves much litter, and learns as it goes what it depends on.
template <class Value>
class RelationCache {
public:
    // Runs in a scratch context, builds its result in `home`, and lists the OIDs that it rests on.
    using Loader = const Value *(*)(Oid relation, MemoryContext home, List *&relations);

    constexpr RelationCache(const char *name, Loader loader) : name_(name), loader_(loader) {}

    const Value *get(Oid relation) {
        return cache_.get(relation, [&](Loaded &fresh) { load(relation, fresh); })->value;
    }
    const Value *reload(Oid relation) {
        return cache_.build(relation, [&](Loaded &fresh) { load(relation, fresh); })->value;
    }

private:
    struct Loaded {
        MemoryContext context;
        Watch watch;
        const Value *value;
    };

    void load(Oid relation, Loaded &fresh) const {
        MemoryContextSetIdentifier(fresh.context, name_);
        MemoryContext scratch =
            // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result)
            AllocSetContextCreate(fresh.context, "mvrewrite scratch", ALLOCSET_DEFAULT_SIZES);
        List *relations = NIL;
        fresh.value =
            in_context(scratch, [&] { return loader_(relation, fresh.context, relations); });
        fresh.watch.add_afterwards(relations);
        MemoryContextDelete(scratch);
    }

    const char *name_;
    Loader loader_;
    OidCache<Loaded> cache_;
};

} // namespace mvrewrite
