// The extension's own relations. They are materialized views that only this library writes: SQL
// cannot change them, publications and dumps pass over them, and standbys have them.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "access/skey.h"
#include "utils/rel.h"
}

namespace mvrewrite {

// sql/install/10_storage.sql has their columns.
enum class Store { Sources, States, Changes };
enum class StoreIndex { SourcesByTable, SourcesByView, StatesByView, ChangesByTree };

// The extension's OID, or InvalidOid in a database without it. All else here needs it to exist.
Oid extension_oid();
Oid store_oid(Store store);
bool is_store(Oid relation);

// One of the extension's functions that take no arguments.
Oid extension_function(const char *name);

// A row during a scan. Columns count from 1.
struct StoredRow {
    Relation relation;
    HeapTuple tuple;

    std::optional<Datum> maybe(AttrNumber column) const;
    Datum operator[](AttrNumber column) const { return *maybe(column); }
    // The caller's locks must keep others from erasing the same row.
    void erase() const;
};

// Scans of one index, which stays open between them. A null snapshot means the latest.
class StoreScan {
public:
    StoreScan(StoreIndex index, Snapshot snapshot, int key_count = 1);
    // `visit` returns true to stop, and then so does this.
    bool run(ScanKey keys, FunctionRef<bool(const StoredRow &)> visit);
    // Did the last run meet any index entry, even of a row that the snapshot does not see?
    bool met_entries() const { return met_entries_; }
    void close();

private:
    Relation relation_;
    Relation index_;
    Snapshot registered_ = nullptr;
    struct IndexScanDescData *scan_;
    struct TupleTableSlot *slot_;
    int key_count_;
    bool met_entries_ = false;
};

// A condition on the first column of an index, which is always an OID.
ScanKeyData oid_key(Oid value);

// The rows with this OID in the index's first column; all rows for InvalidOid.
void for_each_row(StoreIndex index, Oid key, Snapshot snapshot,
                  FunctionRef<void(const StoredRow &)> visit);

void insert_row(Store store, std::initializer_list<std::optional<Datum>> values);

} // namespace mvrewrite
