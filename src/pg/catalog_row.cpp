#include "pg/catalog_row.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "utils/rel.h"
}

namespace mvrewrite {

const char *cached_text(SysCacheIdentifier cache, Oid object, AttrNumber column) {
    HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(object));
    if (!HeapTupleIsValid(tuple))
        return nullptr;
    bool is_null = false;
    Datum value = SysCacheGetAttr(cache, tuple, column, &is_null);
    const char *found = is_null ? nullptr : TextDatumGetCString(value);
    ReleaseSysCache(tuple);
    return found;
}

void for_each_catalog_row(Oid catalog, Oid index, AttrNumber column, Oid key,
                          FunctionRef<void(HeapTuple)> visit) {
    ScanKeyData condition;
    ScanKeyInit(&condition, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(key));
    Relation relation = table_open(catalog, AccessShareLock);
    SysScanDesc scan = systable_beginscan(relation, index, true, nullptr, 1, &condition);
    while (HeapTuple tuple = systable_getnext(scan))
        visit(tuple);
    systable_endscan(scan);
    table_close(relation, AccessShareLock);
}

Datum catalog_value(Oid catalog, HeapTuple row, AttrNumber column) {
    Relation relation = table_open(catalog, NoLock);
    bool is_null = false;
    Datum value = heap_getattr(row, column, RelationGetDescr(relation), &is_null);
    table_close(relation, NoLock);
    return value;
}

void for_each_attribute(Oid relation, FunctionRef<void(const FormData_pg_attribute &)> visit) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    for (int16 column = 1; row && column <= row->relnatts; column++) {
        if (HeapTuple tuple = SearchSysCacheAttNum(relation, column)) {
            visit(form_of<FormData_pg_attribute>(tuple));
            ReleaseSysCache(tuple);
        }
    }
}

const char *qualified_name(Oid relation) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    return row ? quote_qualified_identifier(get_namespace_name(row->relnamespace),
                                            NameStr(row->relname))
               : psprintf("%u", relation);
}

} // namespace mvrewrite
