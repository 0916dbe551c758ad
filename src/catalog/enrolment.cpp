#include "catalog/enrolment.h"

#include "catalog/signature.h"
#include "catalog/storage.h"
#include "pg/list.h"
#include "pg/relation_cache.h"

extern "C" {
#include "access/xact.h"
#include "utils/datum.h"
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

enum Column : AttrNumber { Source = 1, View, Live, Columns, Signature };

struct Listing {
    MemoryContext context;
    Watch watch;
    Vector<Enrolment> views;
};

Datum stored_columns(const Bitmapset *columns) {
    Vector<int16> numbers;
    for (int column : members(columns))
        numbers.push_back(static_cast<int16>(column));
    return bytea_of(numbers);
}

Enrolment read_enrolment(const StoredRow &row) {
    Vector<int16> numbers;
    read_bytea(row[Columns], numbers);
    Bitmapset *columns = nullptr;
    for (int column : numbers)
        columns = bms_add_member(columns, column);
    return {DatumGetObjectId(row[View]), DatumGetByteaPCopy(row[Signature]),
            DatumGetBool(row[Live]), columns};
}

enum class Difference { None, Signature, Tables };

Difference compare_listing(Oid view, std::span<const NamedTable> tables, bool live,
                           const bytea *signature) {
    std::size_t rows = 0;
    Difference difference = Difference::None;
    for_each_row(StoreIndex::SourcesByView, view, nullptr, [&](const StoredRow &row) {
        Enrolment old = read_enrolment(row);
        auto table = std::ranges::find(tables, DatumGetObjectId(row[Source]), &NamedTable::table);
        if (table == tables.end() || old.live != live || !bms_equal(old.columns, table->columns))
            difference = Difference::Tables;
        else if (!datumIsEqual(PointerGetDatum(old.signature), PointerGetDatum(signature), false,
                               -1))
            difference = std::max(difference, Difference::Signature);
        rows++;
    });
    return rows == tables.size() ? difference : Difference::Tables;
}

void invalidate_if_present(Oid relation) {
    if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation)))
        CacheInvalidateRelcacheByRelid(relation);
}

} // namespace

[[gnu::hot]] std::span<const Enrolment> views_on(Oid table) {
    static OidCache<Listing> listings;
    Oid sources = store_oid(Store::Sources);
    if (!OidIsValid(sources) || table < FirstNormalObjectId)
        return {};
    const Listing *listing = listings.get(table, [&](Listing &fresh) {
        fresh.watch.add(sources);
        for_each_row(StoreIndex::SourcesByTable, table, nullptr,
                     [&](const StoredRow &row) { fresh.views.push_back(read_enrolment(row)); });
    });
    return {listing->views.data(), listing->views.size()};
}

List *tables_of(Oid view) {
    List *tables = NIL;
    for_each_row(StoreIndex::SourcesByView, view, nullptr, [&](const StoredRow &row) {
        tables = lappend_oid(tables, DatumGetObjectId(row[Source]));
    });
    return tables;
}

bool list_view(Oid view, std::span<const NamedTable> tables, bool live) {
    const bytea *signature = tables.empty() ? nullptr : view_signature(view);
    Difference difference = compare_listing(view, tables, live, signature);
    if (difference == Difference::None)
        return false;
    bool moved = difference == Difference::Tables;
    for_each_row(StoreIndex::SourcesByView, view, nullptr, [&](const StoredRow &row) {
        if (moved)
            invalidate_if_present(DatumGetObjectId(row[Source]));
        row.erase();
    });
    for (const NamedTable &named : tables) {
        insert_row(Store::Sources,
                   {ObjectIdGetDatum(named.table), ObjectIdGetDatum(view), BoolGetDatum(live),
                    stored_columns(named.columns), PointerGetDatum(signature)});
        if (moved)
            invalidate_if_present(named.table);
    }
    invalidate_if_present(store_oid(Store::Sources));
    CommandCounterIncrement();
    return moved;
}

} // namespace mvrewrite
