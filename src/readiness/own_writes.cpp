#include "readiness/own_writes.h"

#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/gate.h"
#include "readiness/hidden_triggers.h"
#include "readiness/live/capture_triggers.h"
#include "readiness/live/row_tap.h"
#include "readiness/prune.h"
#include "readiness/result_relations.h"
#include "readiness/triggers.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "pgstat.h"
#include "storage/lmgr.h"
}

namespace mvrewrite {
namespace {

struct Note : OwnWrite {
    SubTransactionId subtransaction;
};

struct Statement {
    Oid target;
    Oid tree;
    bool is_truncate;
    const EState *executor; // null if a trigger reported it
    SubTransactionId subtransaction;
};

// A target whose rows go to the log in batches.
struct Captured {
    Oid target;
    Oid tree;
    Oid lagging_leaf; // one whose triggers may fire after the statement has ended, if any

    bool operator==(const Captured &) const = default;
};

// The first two are in order of subtransaction.
struct Writes {
    SmallVector<Note, 2> notes;
    SmallVector<Statement, 2> open;
    SmallVector<Captured, 2> captured;
    CommandId last_batch = FirstCommandId;
    bool went_uncounted = false; // a statement began with track_counts off
};
Writes *writes = nullptr;
bool has_writes = false; // spares a transaction that only reads the visit to them
bool committing = false;

[[gnu::hot]] void open_statement(const Statement &statement) {
    has_writes = true;
    writes->open.push_back(statement);
    writes->went_uncounted |= !pgstat_track_counts;
}

[[gnu::hot]] void add_note(const OwnWrite &write, SubTransactionId subtransaction) {
    for (auto note = writes->notes.rbegin();
         note != writes->notes.rend() && note->subtransaction == subtransaction; ++note) {
        if (note->leaf == write.leaf && note->tree == write.tree) {
            note->columns |= write.columns;
            note->cid = write.cid;
            return;
        }
    }
    has_writes = true;
    writes->notes.push_back({write, subtransaction});
}

[[gnu::hot, gnu::noinline]] void note_captured(const Captured &write) {
    has_writes = true;
    if (std::ranges::find(writes->captured, write) == writes->captured.end())
        writes->captured.push_back(write);
}

void note_unless_captured(const Captured &write, Relation leaf, ColumnMask columns) {
    if (may_be_captured(leaf) && is_captured(RelationGetRelid(leaf)))
        return note_captured(write);
    if (leaf->trigdesc != nullptr && leaf->trigdesc->trig_insert_after_row) [[unlikely]]
        hide_replication_trigger(*leaf->trigdesc);
    note_write(write.tree, RelationGetRelid(leaf), columns);
}

void end_by_locks(const Statement &statement) {
    for (const auto &[leaf, member] : family_of(statement.target).members) {
        if (!member.is_leaf() || !CheckRelationOidLockedByMe(leaf, RowExclusiveLock, true))
            continue;
        Oid tree = leaf == statement.target ? statement.tree : member.tree;
        Relation relation = statement.is_truncate ? nullptr : try_relation_open(leaf, NoLock);
        if (relation == nullptr) {
            note_write(tree, leaf);
        } else {
            note_unless_captured({statement.target, tree, InvalidOid}, relation, all_columns);
            relation_close(relation, NoLock);
        }
    }
}

// A statement opens every partition that it cannot prune. The row counts of the statistics system,
// where it is on, tell which of them this transaction has left alone.
bool is_untouched(Relation leaf) {
    return !writes->went_uncounted && leaf->pgstat_enabled &&
           (leaf->pgstat_info == nullptr || leaf->pgstat_info->trans == nullptr);
}

// The executor, not the triggers, tells what was written: a statement trigger fires only once for
// all the cascades of a foreign key, and for no partition.
void note_results(const QueryDesc *query) {
    bool by_column = query->operation == CMD_UPDATE && is_plain_update(query);
    any_result(query->estate, [&](ResultRelInfo *result) {
        bool was_tapped = result->ri_projectReturning != nullptr && finish_tap(result);
        Relation leaf = result->ri_RelationDesc;
        Oid tree =
            leaf->rd_rel->relkind != RELKIND_PARTITIONED_TABLE ? tracked_tree(leaf) : InvalidOid;
        if (!OidIsValid(tree) || is_untouched(leaf))
            return false;
        Relation target =
            result->ri_RootResultRelInfo ? result->ri_RootResultRelInfo->ri_RelationDesc : leaf;
        Captured write = {RelationGetRelid(target), tree,
                          is_cascade(query) ? RelationGetRelid(leaf) : InvalidOid};
        if (was_tapped)
            note_captured(write);
        else if (misleads_triggers(query))
            note_write(tree, RelationGetRelid(leaf));
        else
            note_unless_captured(write, leaf,
                                 by_column ? updated_columns(result, query->estate) : all_columns);
        return false;
    });
}

[[gnu::noinline]] void close_statements_of(const EState *executor) {
    // It has no entry of its own if its trigger was what loaded the library.
    auto &open = writes->open;
    auto own = std::ranges::find(open, executor, &Statement::executor);
    auto is_over = [&](const Statement &statement) {
        if (statement.executor != nullptr)
            return statement.executor == executor;
        return any_result(executor, [&](const ResultRelInfo *result) {
            return RelationGetRelid(result->ri_RelationDesc) == statement.target;
        });
    };
    open.erase(std::remove_if(own != open.end() ? own : open.begin(), open.end(), is_over),
               open.end());
}

// Triggers that fire late are looked up anew, and passed over if another has dropped them
// meanwhile.
bool lost_its_triggers(const Captured &write) {
    return OidIsValid(write.lagging_leaf) && !is_captured(write.lagging_leaf);
}

void write_marks(bool may_skip) {
    if (!writes->open.empty())
        end_statements_after(0);
    for (const Captured &write : writes->captured)
        if (lost_its_triggers(write))
            note_write(write.tree, write.lagging_leaf);
    for (const Note &note : writes->notes) {
        if (!may_skip)
            prune_now_and_then(note.tree);
        if (!may_skip || needs_mark(note))
            append_mark(note.tree, note.leaf, note.columns, note.cid);
    }
}

[[gnu::hot]] void transaction_event(XactEvent event, void *) {
    bool about_to_commit = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
    if (has_writes && about_to_commit) {
        // A prepared transaction would keep the gate, and every refresh waiting.
        write_marks(event == XACT_EVENT_PRE_COMMIT);
    } else if (has_writes) {
        writes->notes.clear();
        writes->open.clear();
        writes->captured.clear();
        writes->went_uncounted = false;
        has_writes = false;
    }
    committing = about_to_commit;
}

void subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
                          void *) {
    if (event != SUBXACT_EVENT_COMMIT_SUB && event != SUBXACT_EVENT_ABORT_SUB)
        return;
    bool commits = event == SUBXACT_EVENT_COMMIT_SUB;
    for (Statement &statement : writes->open)
        if (commits && statement.subtransaction == own)
            statement.subtransaction = parent;
    while (!writes->open.empty() && writes->open.back().subtransaction >= own)
        writes->open.pop_back();

    SmallVector<Note, 8> ended;
    for (; !writes->notes.empty() && writes->notes.back().subtransaction >= own;
         writes->notes.pop_back())
        if (commits)
            ended.push_back(writes->notes.back());
    for (const Note &note : ended)
        add_note(note, parent);
}

} // namespace

[[gnu::hot]] void note_write(Oid tree, Oid leaf, ColumnMask columns) {
    if (!TransactionIdIsValid(GetTopTransactionIdIfAny()))
        return; // it wrote no row
    // Counting the command as used makes a later refresh a later command.
    OwnWrite write = {tree, leaf, columns, GetCurrentCommandId(true)};
    if (committing) // another library's callback, after ours
        append_mark(tree, leaf, columns, write.cid);
    else
        add_note(write, GetCurrentSubTransactionId());
}

bool any_own_write(FunctionRef<bool(const OwnWrite &)> test) {
    return any_of(writes->notes, test);
}

[[gnu::hot]] void note_batch() {
    writes->last_batch = GetCurrentCommandId(true);
}

bool has_open_statement(Oid table) {
    return any_of(writes->open, [&](const Statement &open) { return open.target == table; });
}

bool is_being_written(Oid tree) {
    return any_of(writes->open, [&](const Statement &open) { return open.tree == tree; }) ||
           any_of(writes->captured, [&](const Captured &write) {
               return write.tree == tree && OidIsValid(write.lagging_leaf) &&
                      (AfterTriggerPendingOnRel(write.target) || lost_its_triggers(write));
           });
}

bool may_miss_own_batch(Oid tree, Snapshot snapshot) {
    return snapshot->curcid <= writes->last_batch &&
           any_of(writes->captured, [&](const Captured &write) { return write.tree == tree; });
}

void begin_statement(Relation target, bool is_truncate) {
    open_statement({RelationGetRelid(target), tracked_tree(target), is_truncate, nullptr,
                    GetCurrentSubTransactionId()});
}

void note_replicated_row(Relation leaf) {
    Oid tree = tracked_tree(leaf);
    if (OidIsValid(tree))
        note_unless_captured({RelationGetRelid(leaf), tree, RelationGetRelid(leaf)}, leaf,
                             all_columns);
}

[[gnu::hot, gnu::flatten]] void begin_executor(const QueryDesc *query) {
    const EState *executor = query->estate;
    for (auto *result : each<ResultRelInfo>(executor->es_opened_result_relations)) {
        Relation target = result->ri_RelationDesc;
        Oid tree = tracked_tree(target);
        if (!OidIsValid(tree))
            continue;
        if (result->ri_TrigDesc != nullptr) [[unlikely]]
            hide_triggers(*result->ri_TrigDesc, tracking_function()); // they would tell no more
        if (writes->open.empty() || writes->open.back().executor != executor ||
            writes->open.back().tree != tree)
            open_statement(
                {RelationGetRelid(target), tree, false, executor, GetCurrentSubTransactionId()});
    }
}

[[gnu::hot, gnu::flatten]] void end_executor(const QueryDesc *query) {
    const EState *executor = query->estate;
    if ((executor->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) == 0)
        note_results(query);
    if (writes->open.size() == 1 && writes->open.front().executor == executor) [[likely]]
        writes->open.clear();
    else
        close_statements_of(executor);
}

int open_statement_count() {
    return static_cast<int>(writes->open.size());
}

void end_statements_after(int count) {
    for (; open_statement_count() > count; writes->open.pop_back())
        end_by_locks(writes->open.back());
}

void install_own_writes() {
    writes = in_context(TopMemoryContext, [] { return make<Writes>(); });
    RegisterXactCallback(transaction_event, nullptr);
    RegisterSubXactCallback(subtransaction_event, nullptr);
}

} // namespace mvrewrite
