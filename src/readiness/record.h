// What a view's last refresh recorded: the snapshot that its rows stand for, and all else that they
// depend on. One row for each enrolled view, so a snapshot sees the record that goes with the rows.
#pragma once

#include "readiness/verdict.h"

extern "C" {
#include "access/transam.h"
}

namespace mvrewrite {

// Columns of one relation, a bit for each; in a wide table they share bits. Bit 0 stands for
// the rows themselves, which every view reads and every write but UPDATE changes.
using ColumnMask = uint64;
constexpr ColumnMask all_columns = ~ColumnMask{0};
constexpr ColumnMask column_bit(int attribute) {
    return attribute > 0 ? ColumnMask{2} << ((attribute - 1) % 63) : all_columns;
}

// A relation with rows that the view reads, as the refresh found it. See Member.
struct Leaf {
    Oid relation;
    Oid table; // the one that the view names: the relation itself or an ancestor
    Oid parent;
    int depth;
    Oid tree;
    Oid filenode; // InvalidOid if it changed during the refresh
    uint64 ancestry;
    uint64 triggers;
    ColumnMask columns;
};

enum class Fill : uint8 {
    None,        // no refresh has been seen, or one ran that was not
    Exact,       // the rows are those of the snapshot
    Overtaken,   // they are, but changes since then may not be in the log
    RowSecurity, // policies hid rows from the refresh
};

struct RefreshFacts {
    Fill fill = Fill::None;
    bool live = false;
    bool all_finite = false; // no numeric or interval column holds NaN or an infinity
    Oid filenode = InvalidOid;
    uint64 definition = 0;
    SettingSet settings = 0; // those that the view depends on
    TimestampTz time = 0;    // the view was exact then
    // The snapshot, with the refresh's own transaction and first unseen command.
    FullTransactionId xmax = {};
    FullTransactionId xid = {};
    CommandId command = 0;
};

struct RefreshRecord : RefreshFacts {
    Oid view = InvalidOid;
    Vector<FullTransactionId> running; // the snapshot's xip, ascending
    Vector<Leaf> leaves;               // by relation
    Vector<Oid> trees;                 // those of the leaves, each once
    Vector<ColumnRange> time_ranges;
    const char *setting_values = ""; // see expr/recorded_settings.h

    // Tells this version from the view's others, within the backend.
    uint64 serial = 0;
    // A later refresh has replaced it, or is about to.
    bool superseded = false;
    // The transactions below xmax that may have unabsorbed entries; it shrinks as they end.
    mutable Vector<FullTransactionId> suspects;

    void find_trees(); // and the suspects, once the rest is set
    std::span<const Leaf> entries_for(Oid leaf) const;
    // Did the refresh see what this command of this top-level transaction wrote?
    bool absorbed(FullTransactionId writer, CommandId cid) const;
    // Does such a write matter to the view? InvalidOid stands for every leaf of the tree.
    bool reads(Oid tree, Oid leaf, ColumnMask columns) const;
};

// Null if the snapshot does not see the view enrolled; a null snapshot means the latest. Cached,
// and valid until the end of the transaction.
const RefreshRecord *find_record(Oid view, Snapshot snapshot);

// Is this still the version that find_record() has cached, and so alive?
bool is_cached_record(Oid view, uint64 serial);

// Both need ExclusiveLock on the view, and invalidate it.
void store_record(const RefreshRecord &record);
void erase_record(Oid view);

} // namespace mvrewrite
