#include "readiness/change_log.h"

#include "catalog/storage.h"
#include "pg/transaction_id.h"
#include "readiness/own_writes.h"

extern "C" {
#include "access/xact.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

enum Column : AttrNumber { Tree = 1, LeafOid, Xid, Columns, Time, Cid, Inserted, Deleted, Rows };

[[gnu::hot]] void append(const LogEntry &entry) {
    auto of_batch = [&](Datum value) {
        return entry.is_batch() ? std::optional(value) : std::nullopt;
    };
    insert_row(Store::Changes, {ObjectIdGetDatum(entry.tree), ObjectIdGetDatum(entry.leaf),
                                UInt64GetDatum(entry.xid.value), UInt64GetDatum(entry.columns),
                                TimestampTzGetDatum(entry.time), CommandIdGetDatum(entry.cid),
                                of_batch(Int32GetDatum(entry.inserted)),
                                of_batch(Int32GetDatum(entry.deleted)), of_batch(entry.rows)});
}

LogEntry read_entry(const StoredRow &row) {
    std::array<Datum, Rows + 1> values;
    std::array<bool, Rows + 1> nulls;
    heap_deform_tuple(row.tuple, RelationGetDescr(row.relation), &values[1], &nulls[1]);
    LogEntry entry = {
        DatumGetObjectId(values[Tree]),  DatumGetObjectId(values[LeafOid]),
        DatumGetUInt64(values[Columns]), FullTransactionIdFromU64(DatumGetUInt64(values[Xid])),
        DatumGetCommandId(values[Cid]),  DatumGetTimestampTz(values[Time])};
    if (!nulls[Rows]) {
        entry.inserted = DatumGetInt32(values[Inserted]);
        entry.deleted = DatumGetInt32(values[Deleted]);
        entry.rows = values[Rows];
    }
    return entry;
}

// One index scan for each tree, of one transaction's entries or of those from it on.
bool probe(const RefreshRecord &refresh, FullTransactionId xid, StrategyNumber strategy,
           Snapshot snapshot, FunctionRef<bool(const LogEntry &)> visit) {
    return any_of(refresh.trees, [&](Oid tree) {
        std::array<ScanKeyData, 2> keys = {first_key(StoreIndex::ChangesByTree, tree)};
        ScanKeyInit(&keys[1], Xid, strategy,
                    strategy == BTEqualStrategyNumber ? F_INT8EQ : F_INT8GE,
                    UInt64GetDatum(xid.value));
        return any_row(StoreIndex::ChangesByTree, keys, snapshot, [&](const StoredRow &row) {
            LogEntry entry = read_entry(row);
            return entry.is_news_to(refresh) && visit(entry);
        });
    });
}

void forget_suspect(const RefreshRecord &refresh, FullTransactionId xid) {
    auto found = std::ranges::find(refresh.suspects, xid.value, &FullTransactionId::value);
    if (found != refresh.suspects.end())
        refresh.suspects.erase(found);
}

// A range from the oldest of them on would wade through all that the refresh absorbed. Instead each
// is looked up, until it has ended without leaving an entry that any snapshot could see.
bool any_from_suspects(const RefreshRecord &refresh, Snapshot snapshot,
                       FunctionRef<bool(const LogEntry &)> visit) {
    SmallVector<FullTransactionId, 8> suspects(refresh.suspects.begin(), refresh.suspects.end());
    for (FullTransactionId xid : suspects) {
        bool is_own = xid.value == GetTopFullTransactionIdIfAny().value;
        if (!is_own && !ended_before(xid, snapshot))
            continue;
        bool met = false;
        auto meet = [&](const LogEntry &entry) { return met = true, visit(entry); };
        if (probe(refresh, xid, BTEqualStrategyNumber, snapshot, meet))
            return true;
        auto any = [](const LogEntry &) { return true; };
        if (!met && !is_own && !probe(refresh, xid, BTEqualStrategyNumber, SnapshotAny, any))
            forget_suspect(refresh, xid);
    }
    return false;
}

} // namespace

bool ended_before(FullTransactionId xid, Snapshot snapshot) {
    FullTransactionId xmin = widen(snapshot->xmin, ReadNextFullTransactionId());
    return xid.value < xmin.value || !XidInMVCCSnapshot(XidFromFullTransactionId(xid), snapshot);
}

void append_mark(Oid tree, Oid leaf, ColumnMask columns, CommandId cid) {
    append({tree, leaf, columns, GetTopFullTransactionId(), cid, GetCurrentTimestamp()});
}

[[gnu::hot]] void append_batch(Oid tree, Oid leaf, ColumnMask columns, int inserted, int deleted,
                               const bytea *rows) {
    append({tree, leaf, columns, GetTopFullTransactionId(), GetCurrentCommandId(true),
            GetCurrentStatementStartTimestamp(), inserted, deleted, PointerGetDatum(rows)});
}

bool any_unabsorbed(const RefreshRecord &refresh, Snapshot snapshot,
                    FunctionRef<bool(const LogEntry &)> visit) {
    auto own = [&](const OwnWrite &write) {
        LogEntry mark = {write.tree,    write.leaf,
                         write.columns, GetTopFullTransactionIdIfAny(),
                         write.cid,     GetCurrentTransactionStartTimestamp()};
        return mark.is_news_to(refresh) && visit(mark);
    };
    return any_own_write(own) ||
           probe(refresh, refresh.xmax, BTGreaterEqualStrategyNumber, snapshot, visit) ||
           any_from_suspects(refresh, snapshot, visit);
}

void for_each_entry(Oid tree, Snapshot snapshot,
                    FunctionRef<void(const LogEntry &, const StoredRow &)> visit) {
    for_each_row(StoreIndex::ChangesByTree, tree, snapshot,
                 [&](const StoredRow &row) { visit(read_entry(row), row); });
}

} // namespace mvrewrite
