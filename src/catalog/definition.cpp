#include "catalog/definition.h"

#include "expr/constraints.h"
#include "pg/relation_cache.h"
#include "pg/view_query.h"
#include "pg/walk.h"
#include "pipeline/draft.h"

namespace mvrewrite {
namespace {

Oid owner_of(Oid relation) {
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));
    if (!HeapTupleIsValid(tuple))
        return InvalidOid;
    Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(tuple))->relowner;
    ReleaseSysCache(tuple);
    return owner;
}

List *stored_columns(Oid view) {
    List *columns = NIL;
    for (AttrNumber number = 1;; number++) {
        HeapTuple tuple = SearchSysCacheAttNum(view, number);
        if (!HeapTupleIsValid(tuple))
            return columns;
        auto *form = reinterpret_cast<Form_pg_attribute>(GETSTRUCT(tuple));
        columns = lappend(
            columns, makeVar(0, number, form->atttypid, form->atttypmod, form->attcollation, 0));
        ReleaseSysCache(tuple);
    }
}

const Definition *load(Oid view, MemoryContext home, List *&relations) {
    relations = list_make1_oid(view);
    Query *query = view_query(view, &relations);
    Oid owner = owner_of(view);
    if (query == nullptr || !OidIsValid(owner))
        return nullptr;
    for_each_level(query, [&](Query *level) {
        for (auto *rte : each<RangeTblEntry>(level->rtable))
            if (rte->rtekind == RTE_RELATION)
                relations =
                    list_concat(lappend_oid(relations, rte->relid), constraints_of(rte).relations);
    });
    list_sort(relations, list_oid_cmp);
    list_deduplicate_oid(relations);
    // The analysis may fold away a call that read a setting when the view was filled.
    SettingSet settings = settings_read_by(query);
    analyse_definition(query);
    return in_context(home, [&] {
        query = deep_copy(query);
        return make<Definition>(view, owner, query, view_block(query), stored_columns(view),
                                list_copy(relations), settings);
    });
}

} // namespace

const Definition *definition_of(Oid view) {
    static constinit RelationCache<Definition> cache("mvrewrite definition", load);
    return cache.get(view);
}

} // namespace mvrewrite
