#include "readiness/live/batch_writer.h"

#include "readiness/change_log.h"
#include "readiness/live/batch.h"
#include "readiness/live/log_cap.h"
#include "readiness/own_writes.h"
#include "readiness/triggers.h"

extern "C" {
#include "utils/datum.h"
}

namespace mvrewrite {
namespace {

// A full batch, with a typical row more, fills a page of the log.
constexpr int full_batch = 7600;
// Most batches have one row, and StringInfo's kilobyte would often cost the statement a malloc().
constexpr int first_buffer = 128;

[[gnu::hot]] ColumnMask changed_columns(TupleTableSlot *old_row, TupleTableSlot *new_row) {
    slot_getallattrs(old_row);
    slot_getallattrs(new_row);
    ColumnMask changed = 0;
    for (int i = 0; i < new_row->tts_tupleDescriptor->natts; i++) {
        Form_pg_attribute type = TupleDescAttr(new_row->tts_tupleDescriptor, i);
        if (old_row->tts_isnull[i] != new_row->tts_isnull[i] ||
            (!old_row->tts_isnull[i] &&
             !datumIsEqual(old_row->tts_values[i], new_row->tts_values[i], type->attbyval,
                           type->attlen)))
            changed |= column_bit(i + 1);
    }
    return changed;
}

} // namespace

[[gnu::hot]] BatchWriter::BatchWriter(Relation leaf, Capture &capture)
    : capture_(&capture), leaf_(RelationGetRelid(leaf)), tree_(tracked_tree(leaf)),
      giving_up_(!capture.complete || is_logging_paused(capture)) {
    bytes_ = {static_cast<char *>(palloc(first_buffer)), VARHDRSZ, first_buffer, 0};
    start_batch(&bytes_, {capture.logged.data(), capture.logged.size()});
    header_size_ = bytes_.len;
}

[[gnu::hot]] void BatchWriter::add(TupleTableSlot *old_row, TupleTableSlot *new_row) {
    if (giving_up_)
        return;
    bool is_update = old_row != nullptr && new_row != nullptr;
    ColumnMask changed = is_update ? changed_columns(old_row, new_row) : all_columns;
    // An update that concerns no live view is marked as any other, even if no view reads its
    // columns yet: one may be enrolled before we commit.
    if (is_update && (changed & capture_->watched) == 0) {
        unlogged_ |= changed;
        return;
    }
    changed_ |= changed;
    if (old_row != nullptr)
        append(old_row, true);
    if (new_row != nullptr)
        append(new_row, false);
    if (bytes_.len >= full_batch)
        write();
}

[[gnu::hot]] void BatchWriter::finish() {
    write();
    if (OidIsValid(tree_) && (giving_up_ || unlogged_ != 0))
        note_write(tree_, leaf_, giving_up_ ? all_columns : unlogged_);
    pfree(bytes_.data);
}

[[gnu::hot]] void BatchWriter::append(TupleTableSlot *row, bool deleted) {
    if (!capture_->logged.empty())
        slot_getsomeattrs(row, capture_->logged.back());
    appendStringInfoCharMacro(&bytes_, static_cast<char>(deleted));
    for (AttrNumber column : capture_->logged)
        giving_up_ |= !append_value(&bytes_, TupleDescAttr(row->tts_tupleDescriptor, column - 1),
                                    row->tts_values[column - 1], row->tts_isnull[column - 1]);
    ++(deleted ? deleted_ : inserted_);
}

[[gnu::hot]] void BatchWriter::write() {
    if (giving_up_ || inserted_ + deleted_ == 0 || !OidIsValid(tree_))
        return;
    SET_VARSIZE(bytes_.data, bytes_.len);
    append_batch(tree_, leaf_, changed_, inserted_, deleted_,
                 reinterpret_cast<bytea *>(bytes_.data));
    note_batch();
    enforce_cap(*capture_, inserted_ + deleted_, bytes_.len);
    if (bytes_.len >= full_batch)
        giving_up_ = is_logging_paused(*capture_);
    bytes_.len = header_size_;
    inserted_ = deleted_ = 0;
    changed_ = 0;
}

} // namespace mvrewrite
