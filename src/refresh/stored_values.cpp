#include "refresh/stored_values.h"

#include "pg/catalog_row.h"

extern "C" {
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "executor/tuptable.h"
#include "storage/bufmgr.h"
#include "utils/date.h"
#include "utils/numeric.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

bool is_time(Oid type) {
    return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

bool can_be_infinite(Oid type) {
    return type == NUMERICOID || type == INTERVALOID;
}

Oid base_type(Oid type) {
    return type < FirstNormalObjectId ? type : getBaseType(type);
}

bool is_finite(Oid type, Datum value) {
    if (type == INTERVALOID)
        return DatumGetBool(DirectFunctionCall1(interval_finite, value));
    Numeric number = DatumGetNumeric(value);
    return !numeric_is_nan(number) && !numeric_is_inf(number);
}

void widen_range(TimeRange &range, Oid type, Datum value) {
    Timestamp time = DatumGetTimestamp(value);
    if (type == DATEOID) {
        int overflow = 0;
        time = date2timestamp_opt_overflow(DatumGetDateADT(value), &overflow);
        time = overflow > 0 ? END_TIMESTAMP : time;
    }
    if (!TIMESTAMP_NOT_FINITE(time))
        range = {Min(range.low, time), Max(range.high, time)};
}

// Returns the number of rows.
double scan_view(RefreshRecord &record) {
    Relation view = table_open(record.view, NoLock);
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    TableScanDesc scan = table_beginscan(view, latest, 0, nullptr);
    TupleTableSlot *row = table_slot_create(view, nullptr);
    MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "mvrewrite stored values",
                                                  ALLOCSET_DEFAULT_SIZES);
    double rows = 0;
    for (; table_scan_getnextslot(scan, ForwardScanDirection, row); rows++) {
        CHECK_FOR_INTERRUPTS();
        in_context(scratch, [&] { include_row(record, row); });
        MemoryContextReset(scratch);
    }
    MemoryContextDelete(scratch);
    ExecDropSingleTupleTableSlot(row);
    table_endscan(scan);
    UnregisterSnapshot(latest);
    table_close(view, NoLock);
    return rows;
}

// The planner takes a relation that was never analyzed for at least this many pages, which would
// make a tiny view look dearer than a larger one.
constexpr BlockNumber assumed_pages = 10;

BlockNumber count_pages(Oid view) {
    Relation opened = table_open(view, NoLock);
    BlockNumber pages = RelationGetNumberOfBlocks(opened);
    table_close(opened, NoLock);
    return pages;
}

void store_size(Oid view, BlockNumber pages, double rows) {
    Relation catalog = table_open(RelationRelationId, RowExclusiveLock);
    HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(view));
    auto *form = reinterpret_cast<Form_pg_class>(GETSTRUCT(tuple));
    form->relpages = static_cast<int32>(pages);
    form->reltuples = static_cast<float4>(rows);
    CatalogTupleUpdate(catalog, &tuple->t_self, tuple);
    table_close(catalog, RowExclusiveLock);
    CommandCounterIncrement();
}

} // namespace

void measure_stored_values(RefreshRecord &record) {
    bool has_numbers = false;
    for_each_attribute(record.view, [&](const FormData_pg_attribute &column) {
        if (is_time(base_type(column.atttypid)))
            record.time_ranges.push_back({column.attnum, {DT_NOEND, DT_NOBEGIN}});
        has_numbers |= can_be_infinite(base_type(column.atttypid));
    });
    record.all_finite = true;
    BlockNumber pages = count_pages(record.view);
    if (pages < assumed_pages && cached_row<FormData_pg_class>(RELOID, record.view)->reltuples < 0)
        store_size(record.view, pages, scan_view(record));
    else if (has_numbers || !record.time_ranges.empty())
        scan_view(record);
}

void inherit_stored_values(RefreshRecord &record, const RefreshRecord &last) {
    record.all_finite = last.all_finite;
    for (const ColumnRange &known : last.time_ranges)
        if (is_time(base_type(get_atttype(record.view, known.column))))
            record.time_ranges.push_back(known);
}

void include_row(RefreshRecord &record, TupleTableSlot *row) {
    slot_getallattrs(row);
    auto type_at = [&](int i) {
        return base_type(TupleDescAttr(row->tts_tupleDescriptor, i)->atttypid);
    };
    for (ColumnRange &known : record.time_ranges)
        if (int i = known.column - 1; !row->tts_isnull[i])
            widen_range(known.range, type_at(i), row->tts_values[i]);
    for (int i = 0; record.all_finite && i < row->tts_nvalid; i++)
        if (!row->tts_isnull[i] && can_be_infinite(type_at(i)))
            record.all_finite = is_finite(type_at(i), row->tts_values[i]);
}

} // namespace mvrewrite
