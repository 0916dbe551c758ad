#include "catalog/storage.h"

#include "pg/list.h"
#include "pg/relation_cache.h"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "storage/lmgr.h"
}

namespace mvrewrite {
namespace {

constexpr std::array store_names = {"sources", "states", "changes"};

struct IndexLayout {
    const char *name;
    Store store;
    AttrNumber first_column;
};
constexpr std::array<IndexLayout, 4> index_layouts = {{{"sources_by_table", Store::Sources, 1},
                                                       {"sources_by_view", Store::Sources, 2},
                                                       {"states_by_view", Store::States, 1},
                                                       {"changes_by_tree", Store::Changes, 1}}};

struct Installation {
    MemoryContext context;
    Watch watch;
    Oid extension = InvalidOid;
    Oid schema = InvalidOid;
    std::array<Oid, store_names.size()> stores;
    std::array<Oid, index_layouts.size()> indexes;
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
    }
    for (std::size_t i = 0; i < index_layouts.size(); i++)
        found.indexes[i] = find(index_layouts[i].name);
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
    if (!OidIsValid(schema) || !OidIsValid(get_relname_relid(index_layouts.back().name, schema)))
        return nullptr;
    Installation *found =
        cache.build(InvalidOid, [&](Installation &fresh) { find_relations(fresh, schema); });
    return known = OidIsValid(found->extension) ? found : nullptr;
}

// Null if the extension is gone, perhaps while we waited for the lock.
Relation open_store(Store store, LOCKMODE mode) {
    Oid relation = store_oid(store);
    return OidIsValid(relation) ? try_table_open(relation, mode) : nullptr;
}

const IndexLayout &layout_of(StoreIndex index) {
    return index_layouts[static_cast<int>(index)];
}

// Cheaper than CatalogTupleInsert(), which prepares for any kind of index; ours are plain B-trees.
void add_to_indexes(Relation relation, HeapTuple tuple) {
    List *indexes = RelationGetIndexList(relation);
    for (Oid oid : each_oid(indexes)) {
        Relation index = index_open(oid, RowExclusiveLock);
        std::array<Datum, INDEX_MAX_KEYS> keys;
        std::array<bool, INDEX_MAX_KEYS> nulls;
        for (int i = 0; i < index->rd_index->indnatts; i++)
            keys[i] = heap_getattr(tuple, index->rd_index->indkey.values[i],
                                   RelationGetDescr(relation), &nulls[i]);
        if (index->rd_index->indisready) // not so while REINDEX CONCURRENTLY sets it up
            index_insert(index, keys.data(), nulls.data(), &tuple->t_self, relation,
                         UNIQUE_CHECK_NO, false, nullptr);
        index_close(index, RowExclusiveLock);
    }
    list_free(indexes);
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

std::optional<Datum> StoredRow::maybe(AttrNumber column) const {
    bool is_null = false;
    Datum value = heap_getattr(tuple, column, RelationGetDescr(relation), &is_null);
    return is_null ? std::nullopt : std::optional(value);
}

void StoredRow::erase() const {
    LockRelationOid(RelationGetRelid(relation), RowExclusiveLock);
    CatalogTupleDelete(relation, &tuple->t_self);
}

bool any_row(StoreIndex index, std::span<ScanKeyData> keys, Snapshot snapshot,
             FunctionRef<bool(const StoredRow &)> visit) {
    Relation relation = open_store(layout_of(index).store, AccessShareLock);
    if (relation == nullptr)
        return false;
    const Installation *found = installation(); // REINDEX CONCURRENTLY may just have ended
    if (found == nullptr) {
        table_close(relation, AccessShareLock);
        return false;
    }
    Relation by = index_open(found->indexes[static_cast<int>(index)], AccessShareLock);
    SysScanDesc scan = systable_beginscan_ordered(relation, by, snapshot,
                                                  static_cast<int>(keys.size()), keys.data());
    bool stopped = false;
    while (HeapTuple tuple =
               stopped ? nullptr : systable_getnext_ordered(scan, BackwardScanDirection)) {
        CHECK_FOR_INTERRUPTS();
        stopped = visit({relation, tuple});
    }
    systable_endscan_ordered(scan);
    index_close(by, AccessShareLock);
    table_close(relation, AccessShareLock);
    return stopped;
}

ScanKeyData first_key(StoreIndex index, Oid value) {
    ScanKeyData key;
    ScanKeyInit(&key, layout_of(index).first_column, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(value));
    return key;
}

void for_each_row(StoreIndex index, Oid key, Snapshot snapshot,
                  FunctionRef<void(const StoredRow &)> visit) {
    std::array keys = {first_key(index, key)};
    any_row(index, keys, snapshot, [&](const StoredRow &row) {
        visit(row);
        return false;
    });
}

[[gnu::hot]] void insert_row(Store store, std::initializer_list<std::optional<Datum>> values) {
    Relation relation = open_store(store, RowExclusiveLock);
    if (relation == nullptr)
        return;
    SmallVector<Datum, 16> datums;
    SmallVector<bool, 16> nulls;
    for (const auto &value : values) {
        datums.push_back(value.value_or(0));
        nulls.push_back(!value);
    }
    if (std::cmp_not_equal(RelationGetNumberOfAttributes(relation), values.size()))
        elog(ERROR, "\"%s\" does not match the mvrewrite library",
             RelationGetRelationName(relation));
    HeapTuple tuple = heap_form_tuple(RelationGetDescr(relation), datums.data(), nulls.data());
    simple_heap_insert(relation, tuple);
    add_to_indexes(relation, tuple);
    heap_freetuple(tuple);
    table_close(relation, NoLock);
}

Datum bytea_of(const void *bytes, std::size_t size) {
    return PointerGetDatum(cstring_to_text_with_len(
        size > 0 ? static_cast<const char *>(bytes) : "", static_cast<int>(size)));
}

} // namespace mvrewrite
