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

enum Column : AttrNumber { Key = 1, Facts, Rows };

// Without the padding at their end.
constexpr Size facts_size = offsetof(EntryFacts, deleted) + sizeof(EntryFacts::deleted);

// A writer under a live view pays for each column, and most for those of the index. So the key is
// one number, which has no room for the transaction's epoch.
Datum key_of(Oid tree, TransactionId xid) {
    return UInt64GetDatum(uint64{tree} << 32 | xid);
}

[[gnu::hot]] void append(const EntryFacts &facts, std::optional<Datum> rows) {
    insert_row(Store::Changes, {key_of(facts.tree, XidFromFullTransactionId(facts.xid)),
                                bytea_of(&facts, facts_size), rows});
}

LogEntry read_entry(const StoredRow &row) {
    std::array<Datum, Rows + 1> values;
    std::array<bool, Rows + 1> nulls;
    heap_deform_tuple(row.tuple, RelationGetDescr(row.relation), &values[1], &nulls[1]);
    LogEntry entry;
    memcpy(static_cast<void *>(&entry), VARDATA_ANY(DatumGetByteaPP(values[Facts])), facts_size);
    entry.rows = nulls[Rows] ? 0 : values[Rows];
    return entry;
}

// Of any epoch.
bool any_row_between(Oid tree, TransactionId first, TransactionId last, Snapshot snapshot,
                     FunctionRef<bool(const StoredRow &)> visit) {
    std::array<ScanKeyData, 2> keys;
    ScanKeyInit(&keys[0], Key, BTGreaterEqualStrategyNumber, F_INT8GE, key_of(tree, first));
    ScanKeyInit(&keys[1], Key, BTLessEqualStrategyNumber, F_INT8LE, key_of(tree, last));
    return any_row(StoreIndex::ChangesByTree, keys, snapshot, visit);
}

// One index scan for each tree, of the entries of these transactions and those between them.
bool probe(const RefreshRecord &refresh, FullTransactionId first, FullTransactionId last,
           Snapshot snapshot, FunctionRef<bool(const LogEntry &)> visit) {
    bool wraps = EpochFromFullTransactionId(first) != EpochFromFullTransactionId(last);
    auto sift = [&](const StoredRow &row) {
        LogEntry entry = read_entry(row);
        return entry.xid.value >= first.value && entry.xid.value <= last.value &&
               entry.is_news_to(refresh) && visit(entry);
    };
    return any_of(refresh.trees, [&](Oid tree) {
        return any_row_between(tree, wraps ? 0 : XidFromFullTransactionId(first),
                               wraps ? MaxTransactionId : XidFromFullTransactionId(last), snapshot,
                               sift);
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
        if (probe(refresh, xid, xid, snapshot, meet))
            return true;
        auto any = [](const LogEntry &) { return true; };
        if (!met && !is_own && !probe(refresh, xid, xid, SnapshotAny, any))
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
    append({tree, leaf, columns, GetTopFullTransactionId(), GetCurrentTimestamp(), cid},
           std::nullopt);
}

[[gnu::hot]] void append_batch(Oid tree, Oid leaf, ColumnMask columns, int inserted, int deleted,
                               const bytea *rows) {
    append({tree, leaf, columns, GetTopFullTransactionId(), GetCurrentStatementStartTimestamp(),
            GetCurrentCommandId(true), inserted, deleted},
           PointerGetDatum(rows));
}

bool any_unabsorbed(const RefreshRecord &refresh, Snapshot snapshot,
                    FunctionRef<bool(const LogEntry &)> visit) {
    auto own = [&](const OwnWrite &write) {
        LogEntry mark = {{write.tree, write.leaf, write.columns, GetTopFullTransactionIdIfAny(),
                          GetCurrentTransactionStartTimestamp(), write.cid}};
        return mark.is_news_to(refresh) && visit(mark);
    };
    return any_own_write(own) ||
           probe(refresh, refresh.xmax, ReadNextFullTransactionId(), snapshot, visit) ||
           any_from_suspects(refresh, snapshot, visit);
}

void for_each_entry(Oid tree, Snapshot snapshot,
                    FunctionRef<void(const LogEntry &, const StoredRow &)> visit) {
    any_row_between(tree, 0, MaxTransactionId, snapshot, [&](const StoredRow &row) {
        visit(read_entry(row), row);
        return false;
    });
}

} // namespace mvrewrite
