#include "refresh/fold.h"

#include "config/settings.h"
#include "pg/run_query.h"
#include "rewrite/source/patch.h"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "rewrite/rewriteHandler.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// Rows with the view's columns and a ctid: of an outdated row with only the ctid, and of one that
// is to be added with all but that.
Query *changes_query(Oid view, const Node *repair) {
    const Outline &outline = outline_of(view);
    PatchRequest request{relation_rte(view), outline, repair_from_node(repair), NIL};
    request.minimal = true;
    for (int column = 1; column <= outline.width(); column++)
        request.columns = lappend_int(request.columns, column);
    Patch patch = make_patch(request);

    List *columns = request.stored_columns()[request.columns];
    Node *ctid = request.stored_columns()[SelfItemPointerAttributeNumber];
    List *arms = mapped(patch.outdated, [&](Node *condition) {
        return request.stored(condition).returning(lappend(mapped(columns, null_like), ctid));
    });
    for (auto *added : each<Query>(patch.added)) {
        Select arm;
        arms =
            lappend(arms, arm.returning(lappend(arm.from(added, "added").all(), null_like(ctid))));
    }
    Select result;
    return with_shared(patch.shared, result.returning(result.from(union_all(arms), "parts").all()));
}

// Visits the rows that have a ctid, or those that have none. Returns how many.
int64 for_each_change(Tuplestorestate *changes, TupleTableSlot *change, bool outdated,
                      FunctionRef<void(Datum ctid)> visit) {
    int64 count = 0;
    tuplestore_rescan(changes);
    while (tuplestore_gettupleslot(changes, true, false, change)) {
        CHECK_FOR_INTERRUPTS();
        bool is_null = false;
        Datum ctid = slot_getattr(change, change->tts_tupleDescriptor->natts, &is_null);
        if (is_null != outdated) {
            visit(ctid);
            count++;
        }
    }
    return count;
}

} // namespace

const char *fold_into_view(Oid view, const Node *repair,
                           FunctionRef<void(TupleTableSlot *)> stored) {
    Query *query = changes_query(view, repair);
    TupleTableSlot *change =
        MakeSingleTupleTableSlot(ExecTypeFromTL(query->targetList), &TTSOpsMinimalTuple);
    to_planner_form(query);
    AcquireRewriteLocks(query, true, false);
    Tuplestorestate *changes = nullptr;
    without_rewriting([&] { changes = run_query(query); });

    // A unique index needs the old row gone before the new one comes.
    Relation relation = table_open(view, RowExclusiveLock);
    int64 removed = for_each_change(changes, change, true, [&](Datum ctid) {
        simple_table_tuple_delete(relation, reinterpret_cast<ItemPointer>(DatumGetPointer(ctid)),
                                  GetActiveSnapshot());
    });
    RowInserter inserter(relation);
    TupleTableSlot *row = table_slot_create(relation, nullptr);
    int64 added = for_each_change(changes, change, false, [&](Datum) {
        ExecClearTuple(row);
        std::copy_n(change->tts_values, row->tts_tupleDescriptor->natts, row->tts_values);
        std::copy_n(change->tts_isnull, row->tts_tupleDescriptor->natts, row->tts_isnull);
        stored(ExecStoreVirtualTuple(row));
        inserter.insert(row);
    });
    inserter.close();
    ExecDropSingleTupleTableSlot(row);
    ExecDropSingleTupleTableSlot(change);
    tuplestore_end(changes);
    table_close(relation, NoLock);

    bool is_logged = !repair_from_node(repair).pending.empty();
    return psprintf("%s: rows removed " INT64_FORMAT ", added " INT64_FORMAT,
                    is_logged ? "folded pending changes" : "recomputed changed partitions", removed,
                    added);
}

} // namespace mvrewrite
