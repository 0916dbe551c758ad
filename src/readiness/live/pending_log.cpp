#include "readiness/live/pending_log.h"

#include "pg/list.h"
#include "pg/relation_cache.h"
#include "pg/transaction_id.h"
#include "readiness/change_log.h"
#include "readiness/live/capture_triggers.h"
#include "readiness/live/outline.h"
#include "readiness/live/pending_rows.h"

namespace mvrewrite {
namespace {

// The batches of one leaf that have the same columns, as one.
struct MergedBatch {
    Oid leaf;
    Vector<char> bytes;

    Bytes view() const { return {bytes.data(), bytes.size()}; }
};

struct Settled {
    MemoryContext context;
    // The view's record, as if it had also absorbed all that is remembered here.
    RefreshRecord rest;
    PendingSummary summary;
    Vector<MergedBatch> batches;
    Size size = 0;
    bool has_batches = true; // false once they outgrow work_mem
    bool intact = true;      // no reading of the log was cut short
};

OidCache<Settled> settled_by_view;

void with_batch(const LogEntry &entry, FunctionRef<void(Bytes)> use) {
    bytea *batch = DatumGetByteaPP(entry.rows);
    use({VARDATA_ANY(batch), VARSIZE_ANY_EXHDR(batch)});
    if (PointerGetDatum(batch) != entry.rows)
        pfree(batch);
}

// Tells the entries that the view can apply from marks. Writers log the columns of the views that
// are live now, so a batch may lack some that the record of an old snapshot needs.
class BatchTest {
public:
    explicit BatchTest(const RefreshRecord &refresh) : refresh_(refresh) {}

    bool passes(const LogEntry &entry) {
        bool complete = entry.is_batch() && refresh_.live;
        if (complete)
            with_batch(entry, [&](Bytes batch) { complete = is_complete(entry.leaf, batch); });
        return complete;
    }

private:
    bool is_complete(Oid leaf, Bytes bytes) {
        BatchReader batch(bytes);
        Vector<char> &known = last_header_[leaf];
        if (batch.header() == Bytes(known.data(), known.size()))
            return true;
        for (auto [table, column] : outline_of(refresh_.view).columns)
            if (column > 0 && is_leaf_of(refresh_, leaf, table) &&
                batch.position_of(column_in(leaf, table, column)) < 0)
                return false;
        known.assign(batch.header().begin(), batch.header().end());
        return true;
    }

    const RefreshRecord &refresh_;
    FlatMap<Oid, Vector<char>> last_header_; // of each leaf's complete batches
};

// Of each table through which the view reads it. It may have been dropped or detached since.
bool was_partition(const RefreshRecord &refresh, Oid leaf) {
    return OidIsValid(leaf) && all_of(refresh.entries_for(leaf), [](const Leaf &known) {
               return get_rel_relkind(known.table) == RELKIND_PARTITIONED_TABLE;
           });
}

void add_entry(PendingSummary &summary, const LogEntry &entry, bool is_mark) {
    PendingSummary::Rows &rows = summary.leaves[entry.leaf];
    rows.inserted += entry.inserted;
    rows.deleted += entry.deleted;
    summary.marked |= is_mark;
}

void remember_batch(Settled &settled, Oid leaf, Bytes batch) {
    settled.size += batch.size();
    if (settled.size > static_cast<Size>(work_mem) * 1024) {
        settled.has_batches = false;
        return settled.batches.clear();
    }
    Bytes header = BatchReader(batch).header();
    auto merged = std::ranges::find_if(settled.batches, [&](const MergedBatch &other) {
        return other.leaf == leaf && other.view().starts_with(header);
    });
    if (merged != settled.batches.end())
        batch.remove_prefix(header.size());
    else
        merged =
            settled.batches.insert(merged, {leaf, Vector<char>(Allocator<char>(settled.context))});
    merged->bytes.insert(merged->bytes.end(), batch.begin(), batch.end());
}

FullTransactionId horizon_of(Snapshot snapshot) {
    return widen(snapshot->xmin, ReadNextFullTransactionId());
}

// Null if nothing is remembered that holds for the snapshot.
Settled *find_settled(const RefreshRecord &refresh, Snapshot snapshot) {
    Settled *settled = settled_by_view.find(refresh.view);
    bool holds =
        settled != nullptr && settled->intact && settled->rest.serial == refresh.serial &&
        settled->rest.xmax.value <= std::max(refresh.xmax.value, horizon_of(snapshot).value);
    return holds ? settled : nullptr;
}

Settled *start_over(const RefreshRecord &refresh) {
    Settled *settled = settled_by_view.find(refresh.view);
    if (settled == nullptr)
        settled = settled_by_view.build(refresh.view, [](Settled &) {});
    settled->intact = false;
    in_context(settled->context, [&] { *settled = {settled->context, refresh, {}, {}}; });
    return settled;
}

} // namespace

std::optional<PendingSummary> summarise_pending(const RefreshRecord &refresh, Snapshot snapshot) {
    Settled *settled = find_settled(refresh, snapshot);
    if (settled == nullptr)
        settled = start_over(refresh);
    FullTransactionId horizon = horizon_of(snapshot);
    bool advances = horizon.value > settled->rest.xmax.value;

    PendingSummary summary = settled->summary;
    BatchTest batch_test(refresh);
    settled->intact = false;
    if (any_unabsorbed(settled->rest, snapshot, [&](const LogEntry &entry) {
            bool is_mark = !batch_test.passes(entry);
            add_entry(summary, entry, is_mark);
            if (advances && entry.xid.value < horizon.value) {
                add_entry(settled->summary, entry, is_mark);
                if (settled->has_batches && !summary.marked)
                    with_batch(entry,
                               [&](Bytes batch) { remember_batch(*settled, entry.leaf, batch); });
                else
                    settled->has_batches = false;
            }
            return is_mark && !was_partition(refresh, entry.leaf);
        }))
        return std::nullopt;
    if (advances) {
        settled->rest.xmax = horizon;
        settled->rest.suspects.clear();
    }
    settled->intact = true;
    return summary;
}

void for_each_pending_batch(const RefreshRecord &refresh, Snapshot snapshot,
                            FunctionRef<void(Oid leaf, Bytes batch)> visit) {
    const Settled *settled = find_settled(refresh, snapshot);
    bool remembered = settled != nullptr && settled->has_batches;
    if (remembered)
        for (const MergedBatch &merged : settled->batches)
            visit(merged.leaf, merged.view());
    any_unabsorbed(remembered ? settled->rest : refresh, snapshot, [&](const LogEntry &entry) {
        // A mark can only be this transaction's own, made after the verdict.
        if (entry.is_batch())
            with_batch(entry, [&](Bytes batch) { visit(entry.leaf, batch); });
        return false;
    });
}

} // namespace mvrewrite
