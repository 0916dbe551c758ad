// The extension's own relations. They are materialized views that only this library writes: SQL
// can neither read nor change them, publications and dumps pass over them, and standbys have them.
#pragma once

#include "catalog/installation.h"
#include "pg/memory.h"

extern "C" {
#include "access/skey.h"
#include "utils/rel.h"
}

namespace mvrewrite {

// A row during a scan. Columns count from 1.
struct StoredRow {
    Relation relation;
    HeapTuple tuple;

    std::optional<Datum> maybe(AttrNumber column) const;
    Datum operator[](AttrNumber column) const { return *maybe(column); }
    // The caller's locks must keep others from erasing the same row.
    void erase() const;
};

// Visits the rows that pass the keys, which number the relation's columns, last first. A null
// snapshot means the latest. `visit` returns true to stop, and then so does this.
bool any_row(StoreIndex index, std::span<ScanKeyData> keys, Snapshot snapshot,
             FunctionRef<bool(const StoredRow &)> visit);

// A condition on the first column of the index, which must be an OID.
ScanKeyData first_key(StoreIndex index, Oid value);

// The rows with this OID in the index's first column.
void for_each_row(StoreIndex index, Oid key, Snapshot snapshot,
                  FunctionRef<void(const StoredRow &)> visit);

void insert_row(Store store, std::initializer_list<std::optional<Datum>> values);

// Plain structs as the bytes of a bytea, and back.
Datum bytea_of(const void *bytes, std::size_t size);
template <class T>
Datum bytea_of(const Vector<T> &items) {
    return bytea_of(items.data(), items.size() * sizeof(T));
}
template <class T>
void read_bytea(Datum value, Vector<T> &items) {
    const bytea *bytes = DatumGetByteaPP(value);
    items.resize(VARSIZE_ANY_EXHDR(bytes) / sizeof(T));
    std::copy_n(VARDATA_ANY(bytes), items.size() * sizeof(T),
                reinterpret_cast<char *>(items.data()));
}

} // namespace mvrewrite
