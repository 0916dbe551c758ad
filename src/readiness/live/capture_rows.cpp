#include "readiness/live/capture_rows.h"

#include "readiness/change_log.h"
#include "readiness/live/batch.h"
#include "readiness/live/log_cap.h"
#include "readiness/own_writes.h"
#include "readiness/triggers.h"

extern "C" {
#include "access/xact.h"
#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/tuplestore.h"
}

namespace mvrewrite {
namespace {

// A full batch, with a typical row more, fills a page of the log.
constexpr int full_batch = 7600;

// The changed rows of one leaf, on their way to the log.
class BatchWriter {
public:
    BatchWriter(Relation leaf, Capture &capture)
        : capture_(&capture), leaf_(RelationGetRelid(leaf)), tree_(tracked_tree(leaf)),
          giving_up_(!capture.complete || is_logging_paused(capture)) {
        initStringInfo(&bytes_);
        start();
    }

    bool has_given_up() const { return giving_up_; }

    // Either may be null.
    void add(TupleTableSlot *old_row, TupleTableSlot *new_row) {
        if (giving_up_ || (old_row != nullptr && new_row != nullptr && passes_by(old_row, new_row)))
            return;
        if (old_row != nullptr)
            append(old_row, true);
        if (new_row != nullptr)
            append(new_row, false);
        if (bytes_.len >= full_batch)
            write();
    }

    void finish() {
        write();
        if (OidIsValid(tree_) && (giving_up_ || unlogged_ != 0))
            note_write(tree_, leaf_, giving_up_ ? all_columns : unlogged_);
        pfree(bytes_.data);
    }

private:
    void start() {
        bytes_.len = VARHDRSZ;
        start_batch(&bytes_, {capture_->logged.data(), capture_->logged.size()});
        inserted_ = deleted_ = 0;
    }

    // An update that concerns no live view is marked as any other, even if no view reads its
    // columns yet: one may be enrolled before we commit.
    bool passes_by(TupleTableSlot *old_row, TupleTableSlot *new_row) {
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
            if ((changed & capture_->watched) != 0)
                return false;
        }
        unlogged_ |= changed;
        return true;
    }

    void append(TupleTableSlot *row, bool deleted) {
        if (!capture_->logged.empty())
            slot_getsomeattrs(row, capture_->logged.back());
        appendStringInfoCharMacro(&bytes_, static_cast<char>(deleted));
        for (AttrNumber column : capture_->logged)
            giving_up_ |=
                !append_value(&bytes_, TupleDescAttr(row->tts_tupleDescriptor, column - 1),
                              row->tts_values[column - 1], row->tts_isnull[column - 1]);
        ++(deleted ? deleted_ : inserted_);
    }

    void write() {
        if (giving_up_ || inserted_ + deleted_ == 0 || !OidIsValid(tree_))
            return;
        SET_VARSIZE(bytes_.data, bytes_.len);
        append_batch(tree_, leaf_, leaf_, inserted_, deleted_,
                     reinterpret_cast<bytea *>(bytes_.data));
        enforce_cap(*capture_, inserted_ + deleted_, bytes_.len);
        if (bytes_.len >= full_batch)
            giving_up_ = is_logging_paused(*capture_);
        start();
    }

    Capture *capture_;
    Oid leaf_;
    Oid tree_;
    bool giving_up_; // the write is to be marked instead
    ColumnMask unlogged_ = 0;
    StringInfoData bytes_;
    int inserted_ = 0;
    int deleted_ = 0;
};

// Reads a transition table without moving the position of other triggers.
class TransitionRows {
public:
    TransitionRows(Relation table, Tuplestorestate *rows) : rows_(rows) {
        if (rows == nullptr)
            return;
        slot_ = MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsMinimalTuple);
        tuplestore_select_read_pointer(rows, tuplestore_alloc_read_pointer(rows, EXEC_FLAG_REWIND));
        tuplestore_rescan(rows);
    }

    TupleTableSlot *next() {
        return rows_ != nullptr && tuplestore_gettupleslot(rows_, true, false, slot_) ? slot_
                                                                                      : nullptr;
    }

    void close() {
        if (slot_ != nullptr)
            ExecDropSingleTupleTableSlot(slot_);
    }

private:
    Tuplestorestate *rows_;
    TupleTableSlot *slot_ = nullptr;
};

void capture_statement(const TriggerData &trigger) {
    Tuplestorestate *either = trigger.tg_newtable ? trigger.tg_newtable : trigger.tg_oldtable;
    if (tuplestore_tuple_count(either) == 0)
        return;
    Relation table = trigger.tg_relation;
    BatchWriter writer(table, capture_of(RelationGetRelid(table)));
    TransitionRows old_rows(table, trigger.tg_oldtable);
    TransitionRows new_rows(table, trigger.tg_newtable);
    while (!writer.has_given_up()) {
        CHECK_FOR_INTERRUPTS();
        TupleTableSlot *old_row = old_rows.next();
        TupleTableSlot *new_row = new_rows.next();
        if (old_row == nullptr && new_row == nullptr)
            break;
        writer.add(old_row, new_row);
    }
    old_rows.close();
    new_rows.close();
    writer.finish();
}

// Row triggers fill these until their statement's trigger fires. Another trigger may write in a
// subtransaction meanwhile, which must not take the outer rows with it if it fails.
using OpenWriters = FlatMap<std::pair<SubTransactionId, Oid>, BatchWriter *>;
OpenWriters *open_writers = nullptr;

OpenWriters &writers_of_transaction() {
    if (open_writers == nullptr) {
        in_context(TopTransactionContext, [] {
            auto *forget = make<MemoryContextCallback>([](void *) { open_writers = nullptr; },
                                                       nullptr, nullptr);
            MemoryContextRegisterResetCallback(TopTransactionContext, forget);
            open_writers = make<OpenWriters>();
        });
    }
    return *open_writers;
}

void flush_writers() {
    if (open_writers == nullptr)
        return;
    // Later subtransactions have flushed their own, or have failed.
    SubTransactionId current = GetCurrentSubTransactionId();
    auto own = open_writers->lower_bound({current, InvalidOid});
    for (auto entry = own; entry != open_writers->end() && entry->first.first == current; ++entry) {
        entry->second->finish();
        pfree(entry->second);
    }
    open_writers->erase(own, open_writers->end());
}

void capture_row(const TriggerData &trigger) {
    Oid leaf = RelationGetRelid(trigger.tg_relation);
    OpenWriters &writers = writers_of_transaction();
    std::pair key(GetCurrentSubTransactionId(), leaf);
    auto found = writers.find(key);
    if (found == writers.end()) {
        Capture &capture = capture_of(leaf);
        auto *writer = in_context(CurTransactionContext,
                                  [&] { return make<BatchWriter>(trigger.tg_relation, capture); });
        found = writers.emplace(key, writer).first;
    }
    if (TRIGGER_FIRED_BY_INSERT(trigger.tg_event))
        found->second->add(nullptr, trigger.tg_trigslot);
    else
        found->second->add(trigger.tg_trigslot, trigger.tg_newslot);
    // No statement trigger may follow.
    if (SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA)
        flush_writers();
}

} // namespace

void capture_rows(const TriggerData &trigger) {
    if (TRIGGER_FIRED_FOR_ROW(trigger.tg_event))
        capture_row(trigger);
    else if (trigger.tg_oldtable != nullptr || trigger.tg_newtable != nullptr)
        capture_statement(trigger);
    else
        flush_writers();
}

} // namespace mvrewrite
