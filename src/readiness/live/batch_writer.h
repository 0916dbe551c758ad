// The changed rows of one leaf, on their way to the log.
#pragma once

#include "readiness/live/capture_triggers.h"

extern "C" {
#include "executor/tuptable.h"
#include "lib/stringinfo.h"
#include "utils/rel.h"
}

namespace mvrewrite {

class BatchWriter {
public:
    BatchWriter(Relation leaf, Capture &capture);

    // Then the write is marked instead, and further rows are of no use.
    bool has_given_up() const { return giving_up_; }

    // Either may be null.
    void add(TupleTableSlot *old_row, TupleTableSlot *new_row);
    void finish();

private:
    void append(TupleTableSlot *row, bool deleted);
    void write();

    Capture *capture_;
    Oid leaf_;
    Oid tree_;
    bool giving_up_;
    ColumnMask unlogged_ = 0;
    ColumnMask changed_ = 0; // by the rows in the batch
    StringInfoData bytes_;
    int header_size_;
    int inserted_ = 0;
    int deleted_ = 0;
};

} // namespace mvrewrite
