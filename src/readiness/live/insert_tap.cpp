#include "readiness/live/insert_tap.h"

#include "pg/list.h"
#include "readiness/live/batch_writer.h"
#include "readiness/triggers.h"

extern "C" {
#include "executor/executor.h"
}

namespace mvrewrite {
namespace {

// It hangs on the target's ri_FdwState, for which an ordinary table has no other use.
struct Tap {
    ExecProcNodeMtd next_row;
    BatchWriter writer;
};

Tap *tap_of(const ResultRelInfo *target) {
    return target->ri_FdwRoutine == nullptr ? static_cast<Tap *>(target->ri_FdwState) : nullptr;
}

[[gnu::hot]] TupleTableSlot *log_next_row(PlanState *source) {
    Tap &tap = *tap_of(first<ResultRelInfo>(source->state->es_opened_result_relations));
    TupleTableSlot *row = tap.next_row(source);
    if (!TupIsNull(row))
        tap.writer.add(nullptr, row);
    return row;
}

bool stores_rows_as_planned(const ModifyTableState *insert, const ResultRelInfo *target,
                            const Capture &capture) {
    TupleDesc columns = RelationGetDescr(target->ri_RelationDesc);
    return insert->operation == CMD_INSERT &&
           castNode(ModifyTable, insert->ps.plan)->onConflictAction == ONCONFLICT_NONE &&
           !target->ri_TrigDesc->trig_insert_before_row &&
           !any_of(capture.logged, [&](AttrNumber column) {
               return TupleDescAttr(columns, column - 1)->attgenerated != '\0';
           });
}

} // namespace

[[gnu::hot]] void tap_insert(const QueryDesc *query, ResultRelInfo *target) {
    if (!IsA(query->planstate, ModifyTableState) ||
        (query->estate->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) != 0)
        return;
    auto *insert = castNode(ModifyTableState, query->planstate);
    Capture &capture = capture_of(RelationGetRelid(target->ri_RelationDesc));
    if (!capture.complete || !capture.alone || !stores_rows_as_planned(insert, target, capture))
        return;

    hide_triggers(*target->ri_TrigDesc,
                  [&](const Trigger &trigger) { return trigger.tgfoid == capture.function; });
    if (!target->ri_TrigDesc->trig_insert_new_table)
        insert->mt_transition_capture = nullptr;
    PlanState *source = outerPlanState(insert);
    target->ri_FdwState = in_context(query->estate->es_query_cxt, [&] {
        return make<Tap>(source->ExecProcNodeReal, BatchWriter(target->ri_RelationDesc, capture));
    });
    ExecSetExecProcNode(source, log_next_row);
}

[[gnu::hot]] void finish_tap(ResultRelInfo *target) {
    if (Tap *tap = tap_of(target))
        tap->writer.finish();
}

} // namespace mvrewrite
