// A backend's cache of what was read from the catalogs about a relation. An entry ends with the
// relcache entry of any relation that it names, but stays readable until the transaction ends.
#pragma once

#include "pg/list.h"

struct HTAB;

namespace mvrewrite {

class RelationCacheBase {
protected:
    constexpr explicit RelationCacheBase(const char *name) : name_(name) {}

    using Load = const void *(*)(const RelationCacheBase &, Oid, MemoryContext, List *&);
    const void *get(Oid relation, Load load);

private:
    void invalidate(Oid relation);

    // One callback serves all caches: the server has only ten slots, for every extension together.
    static inline RelationCacheBase *first_cache = nullptr;
    RelationCacheBase *next_ = nullptr;

    const char *name_;
    HTAB *entries_ = nullptr;
    uint64 invalidations_ = 0;
};

template <class Value>
class RelationCache : RelationCacheBase {
public:
    // Runs in a scratch context, builds its result in `home`, and lists the OIDs that it rests on.
    using Loader = const Value *(*)(Oid relation, MemoryContext home, List *&relations);

    constexpr RelationCache(const char *name, Loader loader)
        : RelationCacheBase(name), loader_(loader) {}

    const Value *get(Oid relation) {
        return static_cast<const Value *>(
            RelationCacheBase::get(relation, [](const RelationCacheBase &self, Oid key,
                                                MemoryContext home, List *&relations) {
                return static_cast<const void *>(
                    static_cast<const RelationCache &>(self).loader_(key, home, relations));
            }));
    }

private:
    Loader loader_;
};

} // namespace mvrewrite
