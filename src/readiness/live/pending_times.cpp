#include "readiness/live/pending_times.h"

#include "expr/time/reading.h"
#include "readiness/live/capture_triggers.h"
#include "readiness/live/outline.h"
#include "readiness/live/pending_log.h"
#include "readiness/live/pending_rows.h"

namespace mvrewrite {
namespace {

// The table column that the view's column is a function of.
const Var *bucketed_column(const Outline &outline, AttrNumber column) {
    const chrono::Reading *reading = chrono::read_time(outline.definition(std::abs(column)));
    return reading != nullptr ? as<Var>(reading->raw) : nullptr;
}

// A change to any other table in FROM may bring rows of this one into the view.
bool only_table_changed(const Outline &outline, const Repair &repair, const Var *column) {
    return !repair.pending.empty() && all_of(outline.tables, [&](const JoinedTable &joined) {
        return (repair.pending_on(joined.table) != nullptr) == (joined.index == column->varno);
    });
}

} // namespace

TimeRange repaired_time_range(const Verdict &verdict, AttrNumber column, Snapshot snapshot) {
    // The verdict's own record is stripped of what the repair outdates.
    const RefreshRecord &refresh = *find_record(verdict.refresh->view, snapshot);
    const Outline &outline = outline_of(refresh.view);
    const Var *raw = bucketed_column(outline, column);
    if (raw == nullptr || !only_table_changed(outline, repair_from_node(verdict.repair), raw))
        return unknown_range;

    Oid table = rte_at(outline.query, raw->varno)->relid;
    FormData_pg_attribute type{};
    get_typlenbyval(raw->vartype, &type.attlen, &type.attbyval);
    TimeRange range = range_in(stored_time_ranges(refresh), column);
    Vector<Bytes> row;
    for_each_pending_batch(refresh, snapshot, [&](Oid leaf, Bytes bytes) {
        BatchReader batch(bytes);
        int position = batch.position_of(column_in(leaf, table, raw->varattno));
        if (position < 0)
            range = unknown_range;
        row.resize(batch.width());
        while (position >= 0 && !batch.at_end()) {
            CHECK_FOR_INTERRUPTS();
            batch.read_row({row.data(), row.size()});
            bool is_null = false;
            Datum value = decode_value(row[position], &type, &is_null);
            chrono::Micros time = is_null ? 0 : chrono::time_of(value, raw->vartype);
            if (!is_null && (column < 0 || chrono::is_finite(time)))
                range = {std::min(range.low, time), std::max(range.high, time)};
        }
    });
    return range;
}

} // namespace mvrewrite
