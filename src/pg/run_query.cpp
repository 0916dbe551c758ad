#include "pg/run_query.h"

extern "C" {
#include "access/tableam.h"
#include "executor/executor.h"
#include "executor/tstoreReceiver.h"
#include "jit/jit.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {

Tuplestorestate *run_query(Query *query) {
    // Other modules' hooks expect a text.
    const char *text = "/* mvrewrite */";
    PlannedStmt *plan = planner(query, text, CURSOR_OPT_PARALLEL_OK, nullptr);
    // The cost includes parts that seldom run; compiling those would take longer than the rest.
    plan->jitFlags = PGJIT_NONE;

    Tuplestorestate *rows = tuplestore_begin_heap(false, false, work_mem);
    DestReceiver *receiver = CreateDestReceiver(DestTuplestore);
    SetTuplestoreDestReceiverParams(receiver, rows, CurrentMemoryContext, false, nullptr, nullptr);
    QueryDesc *execution = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot,
                                           receiver, nullptr, nullptr, 0);
    ExecutorStart(execution, 0);
#if PG_VERSION_NUM >= 180000
    ExecutorRun(execution, ForwardScanDirection, 0);
#else
    ExecutorRun(execution, ForwardScanDirection, 0, true);
#endif
    ExecutorFinish(execution);
    ExecutorEnd(execution);
    FreeQueryDesc(execution);
    receiver->rDestroy(receiver);
    return rows;
}

RowInserter::RowInserter(Relation relation)
    : state_(CreateExecutorState()), target_(makeNode(ResultRelInfo)) {
    InitResultRelInfo(target_, relation, 0, nullptr, 0);
    ExecOpenIndices(target_, false);
}

void RowInserter::insert(TupleTableSlot *row) {
    simple_table_tuple_insert(target_->ri_RelationDesc, row);
#if PG_VERSION_NUM >= 160000
    List *deferred = ExecInsertIndexTuples(target_, row, state_, false, false, nullptr, NIL, false);
#else
    List *deferred = ExecInsertIndexTuples(target_, row, state_, false, false, nullptr, NIL);
#endif
    list_free(deferred);
    ResetPerTupleExprContext(state_);
}

void RowInserter::close() {
    ExecCloseIndices(target_);
    FreeExecutorState(state_);
}

} // namespace mvrewrite
