// What this transaction has written to tracked tables. Nobody else can see those writes before the
// commit, so until then they are kept in memory.
#pragma once

#include "readiness/record.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace mvrewrite {

struct OwnWrite {
    Oid tree;
    Oid leaf;
    ColumnMask columns;
    CommandId cid; // of the last one
};

// A finished write; `leaf` is InvalidOid for any leaf of the tree.
void note_write(Oid tree, Oid leaf, ColumnMask columns = all_columns);
bool any_own_write(FunctionRef<bool(const OwnWrite &)> test);

// After a batch has been logged.
void note_batch();

// Is a statement under way that names this table as its target?
bool has_open_statement(Oid table);

// Is a statement in the middle of writing to the tree, or are its rows yet to be captured?
bool is_being_written(Oid tree);

// A cursor that a trigger opened in mid-statement sees rows, but never the batch that followed
// them.
bool may_miss_own_batch(Oid tree, Snapshot snapshot);

// From the triggers.
void begin_statement(Relation target, bool is_truncate);
void note_replicated_row(Relation leaf);

// From the hooks. An executor knows just which leaves and columns it wrote; for a utility command
// such as COPY, the locks tell.
void begin_executor(const QueryDesc *query);
void end_executor(const QueryDesc *query);
int open_statement_count();
void end_statements_after(int count);

// Registers the transaction callbacks that turn the notes into marks.
void install_own_writes();

} // namespace mvrewrite
