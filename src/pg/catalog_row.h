// Reading the catalogs without the boilerplate of releasing and closing.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

template <class Form>
const Form &form_of(HeapTuple tuple) {
    return *reinterpret_cast<const Form *>(GETSTRUCT(tuple));
}

// A copy of the fixed part of the row that a syscache has under this OID, or null.
template <class Form>
const Form *cached_row(SysCacheIdentifier cache, Oid key) {
    HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(key));
    if (!HeapTupleIsValid(tuple))
        return nullptr;
    std::size_t size = Min(sizeof(Form), tuple->t_len - tuple->t_data->t_hoff);
    void *row = memcpy(palloc(sizeof(Form)), GETSTRUCT(tuple), size);
    ReleaseSysCache(tuple);
    return static_cast<const Form *>(row);
}

// A text column of a row in a syscache; null if that, or the row, is missing.
const char *cached_text(SysCacheIdentifier cache, Oid object, AttrNumber column);

// The rows of a catalog that have this OID in `column`, the first of the index.
void for_each_catalog_row(Oid catalog, Oid index, AttrNumber column, Oid key,
                          FunctionRef<void(HeapTuple)> visit);

// A column of variable length that is not null, of a row during such a scan.
Datum catalog_value(Oid catalog, HeapTuple row, AttrNumber column);

// The columns of a relation or composite type that are not dropped. Takes no lock.
void for_each_attribute(Oid relation, FunctionRef<void(const FormData_pg_attribute &)> visit);

// The relation's name, quoted, with its schema.
const char *qualified_name(Oid relation);

} // namespace mvrewrite
