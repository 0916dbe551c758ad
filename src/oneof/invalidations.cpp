#include "oneof/invalidations.h"

extern "C" {
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

// The latest relcache invalidations, as a ring. InvalidOid stands for all relations.
std::array<Oid, 4096> latest_relations;
uint64 definition_count = 0;
uint64 role_count = 0;

void note_relation(Datum, Oid relation) {
    latest_relations[relation_count++ % latest_relations.size()] = relation;
}

template <uint64 &Count>
void count(Datum, int, uint32) {
    Count++;
}

} // namespace

InvalidationStamp InvalidationStamp::now() {
    InvalidationStamp stamp;
    stamp.relations_ = relation_count;
    stamp.definitions_ = definition_count;
    return stamp;
}

bool InvalidationStamp::outdated(const List *relations, bool definitions) {
    if (definitions && definitions_ != definition_count)
        return true;
    if (relation_count - relations_ > latest_relations.size())
        return true;
    for (; relations_ < relation_count; relations_++) {
        Oid changed = latest_relations[relations_ % latest_relations.size()];
        if (changed == InvalidOid || list_member_oid(relations, changed))
            return true;
    }
    return false;
}

uint64 privilege_clock() {
    return relation_count + definition_count + role_count;
}

void watch_invalidations() {
    CacheRegisterRelcacheCallback(note_relation, 0);
    CacheRegisterSyscacheCallback(PROCOID, count<definition_count>, 0);
    CacheRegisterSyscacheCallback(TYPEOID, count<definition_count>, 0);
    for (int cache : {AUTHOID, AUTHMEMROLEMEM, DATABASEOID}) // the last for pg_database_owner
        CacheRegisterSyscacheCallback(cache, count<role_count>, 0);
}

} // namespace mvrewrite
