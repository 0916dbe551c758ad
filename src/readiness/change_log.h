// The log of writes to tracked tables. An entry is a mark, which only says that a leaf changed, or
// a batch of the changed rows for live views. To any other view a batch is a mark.
#pragma once

#include "readiness/record.h"

namespace mvrewrite {

struct StoredRow;

// As it is stored.
struct EntryFacts {
    Oid tree;
    Oid leaf; // InvalidOid for any leaf of the tree
    ColumnMask columns;
    FullTransactionId xid; // top-level
    TimestampTz time;
    CommandId cid;
    // Batches only.
    int inserted = 0;
    int deleted = 0;
};

struct LogEntry : EntryFacts {
    Datum rows = 0; // of a batch: a bytea, perhaps toasted, that lives only as long as the visit

    bool is_batch() const { return rows != 0; }

    // A live view takes every batch of its leaves, so that each counts towards some view's cap.
    bool is_news_to(const RefreshRecord &refresh) const {
        return refresh.reads(tree, leaf, refresh.live && is_batch() ? all_columns : columns) &&
               !refresh.absorbed(xid, cid);
    }
};

// The mask of a mark which says no more than that the leaf's triggers were interfered with.
constexpr ColumnMask triggers_changed = 1;

// Had this top-level transaction ended when the snapshot was taken?
bool ended_before(FullTransactionId xid, Snapshot snapshot);

// Bare inserts. `tree` is tracked_tree() of the statement's target. Ordinary writers call
// note_write() of own_writes.h instead, which adds a mark at commit if any view needs it.
void append_mark(Oid tree, Oid leaf, ColumnMask columns, CommandId cid);
void append_batch(Oid tree, Oid leaf, ColumnMask columns, int inserted, int deleted,
                  const bytea *rows);

// Visits the entries that the snapshot sees, that matter to the view and that its refresh has not
// absorbed; this transaction's noted writes come first, as marks. `visit` returns true to stop, and
// then so does this.
bool any_unabsorbed(const RefreshRecord &refresh, Snapshot snapshot,
                    FunctionRef<bool(const LogEntry &)> visit);

// Every entry of the tree that the snapshot sees; a null snapshot means the latest.
void for_each_entry(Oid tree, Snapshot snapshot,
                    FunctionRef<void(const LogEntry &, const StoredRow &)> visit);

} // namespace mvrewrite
