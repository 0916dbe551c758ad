#include "pg/watch.h"

#include "pg/list.h"

extern "C" {
#include "utils/hsearch.h"
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

struct Watched {
    Oid relation;
    uint64 changed_at;
};

// Ticks with each invalidation of something watched.
uint64 now = 1;
uint64 everything_changed_at = now;
uint64 definitions_changed_at = 0;
uint64 types_changed_at = 0;
uint32 invalidations = 0; // of any relation
HTAB *watched = nullptr;

Watched *find_watched(Oid relation) {
    return static_cast<Watched *>(hash_search(watched, &relation, HASH_FIND, nullptr));
}

void relation_changed(Datum, Oid relation) {
    invalidations++;
    if (!OidIsValid(relation))
        everything_changed_at = ++now;
    else if (Watched *entry = find_watched(relation))
        entry->changed_at = ++now;
}

void definition_changed(Datum, int cache, uint32) {
    (cache == TYPEOID || cache == CASTSOURCETARGET ? types_changed_at : definitions_changed_at) =
        ++now;
}

void start_watching() {
    HASHCTL control{};
    control.keysize = sizeof(Oid);
    control.entrysize = sizeof(Watched);
    watched = hash_create("mvrewrite watched relations", 64, &control, HASH_ELEM | HASH_BLOBS);
    CacheRegisterRelcacheCallback(relation_changed, 0);
    for (int cache :
         {PROCOID, AGGFNOID, ENUMOID, TSCONFIGOID, TSCONFIGMAP, TSDICTOID, EVENTTRIGGERNAME,
          NAMESPACEOID, AUTHOID, AUTHMEMROLEMEM, DATABASEOID, OPEROID, TYPEOID, CASTSOURCETARGET})
        CacheRegisterSyscacheCallback(cache, definition_changed, 0);
}

} // namespace

Watch::Watch() : checked_at_(now), invalidations_at_start_(invalidations) {
    if (watched == nullptr)
        start_watching();
}

void Watch::add(Oid relation) {
    bool found = false;
    auto *entry = static_cast<Watched *>(hash_search(watched, &relation, HASH_ENTER, &found));
    if (!found)
        entry->changed_at = 0;
    relations_.push_back(relation);
}

void Watch::add_afterwards(const List *relations) {
    relations_.reserve(relations_.size() + list_length(relations));
    for (Oid relation : each_oid(relations))
        add(relation);
    if (invalidations != invalidations_at_start_)
        checked_at_ = 0;
}

void Watch::add_all(const Watch &other) {
    relations_.insert(relations_.end(), other.relations_.begin(), other.relations_.end());
    definitions_ |= other.definitions_;
    types_ |= other.types_;
}

[[gnu::hot]] bool Watch::holds() {
    if (checked_at_ == now)
        return true;
    if (everything_changed_at > checked_at_ ||
        (definitions_ && definitions_changed_at > checked_at_) ||
        (types_ && types_changed_at > checked_at_))
        return false;
    for (Oid relation : relations_)
        if (find_watched(relation)->changed_at > checked_at_)
            return false;
    checked_at_ = now;
    return true;
}

} // namespace mvrewrite
