#include "readiness/live/capture_rows.h"

#include "readiness/live/batch_writer.h"
#include "readiness/own_writes.h"

extern "C" {
#include "access/xact.h"
#include "executor/executor.h"
#include "utils/tuplestore.h"
}

namespace mvrewrite {
namespace {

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
    if (trigger.tg_trigger->tgenabled == TRIGGER_FIRES_ON_REPLICA && has_open_statement(leaf))
        return; // the row is in that statement's transition table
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
