#include "refresh/stored_values.h"

#include "pg/catalog_row.h"

extern "C" {
#include "access/table.h"
#include "access/tableam.h"
#include "executor/tuptable.h"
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

void scan_view(RefreshRecord &record) {
    Relation view = table_open(record.view, NoLock);
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    TableScanDesc scan = table_beginscan(view, latest, 0, nullptr);
    TupleTableSlot *row = table_slot_create(view, nullptr);
    MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "mvrewrite stored values",
                                                  ALLOCSET_DEFAULT_SIZES);
    while (table_scan_getnextslot(scan, ForwardScanDirection, row)) {
        CHECK_FOR_INTERRUPTS();
        in_context(scratch, [&] { include_row(record, row); });
        MemoryContextReset(scratch);
    }
    MemoryContextDelete(scratch);
    ExecDropSingleTupleTableSlot(row);
    table_endscan(scan);
    UnregisterSnapshot(latest);
    table_close(view, NoLock);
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
    if (has_numbers || !record.time_ranges.empty())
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
