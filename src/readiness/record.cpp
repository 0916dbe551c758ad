#include "readiness/record.h"

#include "catalog/storage.h"
#include "expr/recorded_settings.h"
#include "pg/relation_cache.h"

extern "C" {
#include "access/xact.h"
#include "utils/inval.h"
}

namespace mvrewrite {
namespace {

enum Column : AttrNumber { View = 1, Facts, Running, Leaves, TimeRanges, Settings };

struct CachedRecord {
    MemoryContext context;
    Watch watch; // of the store, whose rewriting moves rows
    ItemPointerData position;
    TransactionId xmin;
    RefreshRecord record;
};

OidCache<CachedRecord> records;

void read_record(const StoredRow &row, RefreshRecord &record) {
    static uint64 last_serial = 0;
    Vector<RefreshFacts> facts;
    read_bytea(row[Facts], facts);
    if (facts.size() == 1)
        static_cast<RefreshFacts &>(record) = facts.front();
    record.view = DatumGetObjectId(row[View]);
    record.serial = ++last_serial;
    read_bytea(row[Running], record.running);
    read_bytea(row[Leaves], record.leaves);
    read_bytea(row[TimeRanges], record.time_ranges);
    record.setting_values = TextDatumGetCString(row[Settings]);
    record.find_trees();
}

RefreshRecord *cached_record(Oid view, const StoredRow &row) {
    TransactionId xmin = HeapTupleHeaderGetRawXmin(row.tuple->t_data);
    CachedRecord *cached = records.find(view);
    if (cached == nullptr || cached->xmin != xmin ||
        !ItemPointerEquals(&cached->position, &row.tuple->t_self) || !cached->watch.holds())
        cached = records.build(view, [&](CachedRecord &fresh) {
            fresh.watch.add(RelationGetRelid(row.relation));
            fresh.position = row.tuple->t_self;
            fresh.xmin = xmin;
            read_record(row, fresh.record);
        });
    cached->record.superseded = (row.tuple->t_data->t_infomask & HEAP_XMAX_INVALID) == 0;
    return &cached->record;
}

} // namespace

void RefreshRecord::find_trees() {
    trees.clear();
    for (const Leaf &leaf : leaves)
        if (std::ranges::count(trees, leaf.tree) == 0)
            trees.push_back(leaf.tree);
    suspects.assign(running.begin(), running.end());
    if (xid.value < xmax.value)
        suspects.push_back(xid);
}

std::span<const Leaf> RefreshRecord::entries_for(Oid leaf) const {
    const Leaf *end = leaves.data() + leaves.size();
    const Leaf *from = std::ranges::lower_bound(leaves.data(), end, leaf, {}, &Leaf::relation);
    return {from, std::ranges::upper_bound(from, end, leaf, {}, &Leaf::relation)};
}

bool RefreshRecord::absorbed(FullTransactionId writer, CommandId cid) const {
    if (writer.value == xid.value)
        return cid < command;
    return writer.value < xmax.value &&
           !std::ranges::binary_search(running, writer.value, {}, &FullTransactionId::value);
}

bool RefreshRecord::reads(Oid tree, Oid leaf, ColumnMask columns) const {
    if (!OidIsValid(leaf))
        return std::ranges::count(trees, tree) > 0;
    return any_of(entries_for(leaf),
                  [&](const Leaf &read) { return (read.columns & columns) != 0; });
}

// A transaction that refreshes from an old snapshot sees two rows: its own, and the one that was
// current for the snapshot.
const RefreshRecord *find_record(Oid view, Snapshot snapshot) {
    const RefreshRecord *found = nullptr;
    std::array keys = {first_key(StoreIndex::StatesByView, view)};
    any_row(StoreIndex::StatesByView, keys, snapshot, [&](const StoredRow &row) {
        found = cached_record(view, row);
        return !found->superseded ||
               TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row.tuple->t_data));
    });
    return found;
}

bool is_cached_record(Oid view, uint64 serial) {
    const CachedRecord *cached = records.find(view);
    return cached != nullptr && cached->record.serial == serial;
}

void erase_record(Oid view) {
    for_each_row(StoreIndex::StatesByView, view, nullptr,
                 [](const StoredRow &row) { row.erase(); });
    if (SearchSysCacheExists1(RELOID, ObjectIdGetDatum(view)))
        CacheInvalidateRelcacheByRelid(view);
    CommandCounterIncrement();
}

void store_record(const RefreshRecord &record) {
    erase_record(record.view);
    const RefreshFacts &facts = record;
    insert_row(Store::States,
               {ObjectIdGetDatum(record.view), bytea_of(&facts, sizeof(facts)),
                bytea_of(record.running), bytea_of(record.leaves), bytea_of(record.time_ranges),
                CStringGetTextDatum(record.setting_values)});
    CacheInvalidateRelcacheByRelid(record.view);
    CommandCounterIncrement();
}

const char *changed_setting(const RefreshRecord &refresh, SettingSet settings) {
    return first_changed_setting(refresh.setting_values, settings);
}

const char *refresh_time_zone(const RefreshRecord &refresh) {
    return (refresh.settings & time_zone_setting) != 0 ? recorded_time_zone(refresh.setting_values)
                                                       : nullptr;
}

std::span<const ColumnRange> stored_time_ranges(const RefreshRecord &refresh) {
    return {refresh.time_ranges.data(), refresh.time_ranges.size()};
}

} // namespace mvrewrite
