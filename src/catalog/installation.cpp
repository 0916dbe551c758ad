#include "catalog/installation.h"

#include "pg/catalog_row.h"
#include "pg/relation_cache.h"

extern "C" {
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
}

namespace mvrewrite {
namespace {

constexpr std::array store_names = {"sources", "states", "changes"};
constexpr std::array store_widths = {5, 6, 3};
constexpr std::array index_names = {"sources_by_table", "sources_by_view", "states_by_view",
                                    "changes_by_tree"};

struct Installation {
    MemoryContext context;
    Watch watch;
    Oid extension = InvalidOid;
    Oid schema = InvalidOid;
    std::array<Oid, store_names.size()> stores;
    std::array<Oid, index_names.size()> indexes;
};

void find_relations(Installation &found, Oid schema) {
    Oid extension = get_extension_oid(extension_name, true);
    bool complete = OidIsValid(extension);
    auto find = [&](const char *name) {
        Oid relation = get_relname_relid(name, schema);
        found.watch.add(relation);
        complete &= OidIsValid(relation) && get_relname_relid(name, schema) == relation;
        return relation;
    };
    for (std::size_t i = 0; i < store_names.size(); i++) {
        found.stores[i] = find(store_names[i]);
        // Anyone who may create a schema could have made relations of these names.
        complete &= getExtensionOfObject(RelationRelationId, found.stores[i]) == extension;
        // Those of another build's install script would be misread.
        const auto *store = cached_row<FormData_pg_class>(RELOID, found.stores[i]);
        complete &= store != nullptr && store->relnatts == store_widths[i];
    }
    for (std::size_t i = 0; i < index_names.size(); i++)
        found.indexes[i] = find(index_names[i]);
    found.extension = complete ? extension : InvalidOid;
    found.schema = schema;
}

Oid find_function(Oid schema, const char *name, std::initializer_list<Oid> argument_types = {}) {
    oidvector *types =
        buildoidvector(argument_types.begin(), static_cast<int>(argument_types.size()));
    return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                           PointerGetDatum(types), ObjectIdGetDatum(schema));
}

[[gnu::hot]] const Installation *installation() {
    static OidCache<Installation> cache;
    static Installation *known = nullptr;
    if (known != nullptr && known->watch.holds())
        return known;
    known = nullptr;
    Oid schema = IsBinaryUpgrade ? InvalidOid : get_namespace_oid(extension_name, true);
    if (!OidIsValid(schema) || !OidIsValid(get_relname_relid(index_names.back(), schema)))
        return nullptr;
    Installation *found =
        cache.build(InvalidOid, [&](Installation &fresh) { find_relations(fresh, schema); });
    return known = OidIsValid(found->extension) ? found : nullptr;
}

} // namespace

[[gnu::hot]] Oid extension_oid() {
    const Installation *found = installation();
    return found != nullptr ? found->extension : InvalidOid;
}

[[gnu::hot]] Oid store_oid(Store store) {
    const Installation *found = installation();
    return found != nullptr ? found->stores[static_cast<int>(store)] : InvalidOid;
}

Oid store_index_oid(StoreIndex index) {
    const Installation *found = installation();
    return found != nullptr ? found->indexes[static_cast<int>(index)] : InvalidOid;
}

bool is_store(Oid relation) {
    const Installation *found = installation();
    return found != nullptr && std::ranges::count(found->stores, relation) > 0;
}

bool is_store_index(Oid relation) {
    const Installation *found = installation();
    return found != nullptr && std::ranges::count(found->indexes, relation) > 0;
}

Oid extension_function(const char *name, std::initializer_list<Oid> argument_types) {
    const Installation *found = installation();
    return found != nullptr ? find_function(found->schema, name, argument_types) : InvalidOid;
}

bool is_installation_complete() {
    Installation found{};
    find_relations(found, get_namespace_oid(extension_name, true));
    return OidIsValid(found.extension) && OidIsValid(find_function(found.schema, "track_write"));
}

} // namespace mvrewrite
