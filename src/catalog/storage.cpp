#include "catalog/storage.h"

#include "pg/list.h"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

constexpr std::size_t widest_store = 6; // columns

struct IndexLayout {
    Store store;
    AttrNumber first_column;
};
// In the order of StoreIndex.
constexpr std::array<IndexLayout, 4> index_layouts = {
    {{Store::Sources, 1}, {Store::Sources, 2}, {Store::States, 1}, {Store::Changes, 1}}};

// Null if the extension is gone, perhaps while we waited for the lock.
Relation open_store(Store store, LOCKMODE mode) {
    Oid relation = store_oid(store);
    if (!OidIsValid(relation))
        return nullptr;
    LockRelationOid(relation, mode);
    return store_oid(store) == relation ? table_open(relation, NoLock) : nullptr;
}

const IndexLayout &layout_of(StoreIndex index) {
    return index_layouts[static_cast<int>(index)];
}

// A scan under an MVCC snapshot would take predicate locks on the index, by which SERIALIZABLE
// transactions would fail for our sake. There the rows are fetched whether visible or not.
bool any_visible_row(Relation relation, Relation index, std::span<ScanKeyData> keys,
                     Snapshot snapshot, FunctionRef<bool(const StoredRow &)> visit) {
    bool sifts = IsolationIsSerializable();
    Snapshot latest = sifts && snapshot == nullptr
                          ? RegisterSnapshot(GetCatalogSnapshot(RelationGetRelid(relation)))
                          : nullptr;
    SysScanDesc scan = systable_beginscan_ordered(relation, index, sifts ? SnapshotAny : snapshot,
                                                  static_cast<int>(keys.size()), keys.data());
    bool stopped = false;
    while (HeapTuple tuple =
               stopped ? nullptr : systable_getnext_ordered(scan, BackwardScanDirection)) {
        CHECK_FOR_INTERRUPTS();
        if (!sifts ||
            table_tuple_satisfies_snapshot(relation, scan->slot, latest ? latest : snapshot))
            stopped = visit({relation, tuple});
    }
    systable_endscan_ordered(scan);
    UnregisterSnapshot(latest);
    return stopped;
}

// Cheaper than CatalogTupleInsert(), which prepares for any kind of index; ours are plain B-trees.
void add_to_indexes(Relation relation, ItemPointer place, const Datum *values, const bool *nulls) {
    List *indexes = RelationGetIndexList(relation);
    for (Oid oid : each_oid(indexes)) {
        Relation index = index_open(oid, RowExclusiveLock);
        std::array<Datum, INDEX_MAX_KEYS> keys;
        std::array<bool, INDEX_MAX_KEYS> null_keys;
        for (int i = 0; i < index->rd_index->indnatts; i++) {
            keys[i] = values[index->rd_index->indkey.values[i] - 1];
            null_keys[i] = nulls[index->rd_index->indkey.values[i] - 1];
        }
        if (index->rd_index->indisready) // not so while REINDEX CONCURRENTLY sets it up
            index_insert(index, keys.data(), null_keys.data(), place, relation, UNIQUE_CHECK_NO,
                         false, nullptr);
        index_close(index, RowExclusiveLock);
    }
    list_free(indexes);
}

} // namespace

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
    Oid index_oid = store_index_oid(index); // only now: REINDEX CONCURRENTLY may just have ended
    if (!OidIsValid(index_oid)) {
        table_close(relation, AccessShareLock);
        return false;
    }
    Relation by = index_open(index_oid, AccessShareLock);
    bool stopped = any_visible_row(relation, by, keys, snapshot, visit);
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
    if (std::cmp_not_equal(RelationGetNumberOfAttributes(relation), values.size()) ||
        values.size() > widest_store)
        elog(ERROR, "\"%s\" does not match the mvrewrite library",
             RelationGetRelationName(relation));
    std::array<Datum, widest_store> datums;
    std::array<bool, widest_store> nulls;
    for (std::size_t i = 0; i < values.size(); i++) {
        datums[i] = values.begin()[i].value_or(0);
        nulls[i] = !values.begin()[i];
    }
    HeapTuple tuple = heap_form_tuple(RelationGetDescr(relation), datums.data(), nulls.data());
    simple_heap_insert(relation, tuple);
    add_to_indexes(relation, &tuple->t_self, datums.data(), nulls.data());
    heap_freetuple(tuple);
    table_close(relation, NoLock);
}

[[gnu::hot]] Datum bytea_of(const void *bytes, std::size_t size) {
    return PointerGetDatum(cstring_to_text_with_len(
        size > 0 ? static_cast<const char *>(bytes) : "", static_cast<int>(size)));
}

} // namespace mvrewrite
