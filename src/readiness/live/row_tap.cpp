#include "readiness/live/row_tap.h"

#include "readiness/hidden_triggers.h"
#include "readiness/live/batch_writer.h"

extern "C" {
#include "executor/execPartition.h"
#include "executor/executor.h"
}

namespace mvrewrite {
namespace {

struct Tap {
    ProjectionInfo projection;
    ProjectionInfo *returning; // the statement's own, if any
    ExprContext context;       // otherwise
    ResultRelInfo *leaf;
    const ModifyTableState *statement;
    std::optional<BatchWriter> writer;
};

// It hangs on the ri_FdwState of a partitioned table, which has no other use for that.
struct Router {
    ExecProcNodeMtd next_row;
    ModifyTableState *statement;
    Oid capturing_function;
};

ExecProcNodeMtd modify_table = nullptr;

// Null for an inserted row.
TupleTableSlot *replaced_row(const Tap &tap) {
    if (tap.statement->operation == CMD_UPDATE)
        return tap.leaf->ri_oldTupleSlot;
    const OnConflictSetState *conflict = tap.leaf->ri_onConflict;
    return conflict != nullptr && !TupIsNull(conflict->oc_Existing) ? conflict->oc_Existing
                                                                    : nullptr;
}

[[gnu::hot]] Datum log_row(ExprState *state, ExprContext *context, bool *is_null) {
    Tap &tap = *static_cast<Tap *>(state->evalfunc_private);
    if (!tap.writer) {
        Relation leaf = tap.leaf->ri_RelationDesc;
        Capture &capture = capture_of(RelationGetRelid(leaf));
        in_context(tap.statement->ps.state->es_query_cxt,
                   [&] { tap.writer.emplace(leaf, capture); });
    }
    if (tap.statement->operation == CMD_DELETE)
        tap.writer->add(context->ecxt_scantuple, nullptr);
    else
        tap.writer->add(replaced_row(tap), context->ecxt_scantuple);

    if (tap.returning == nullptr)
        return 0;
    tap.returning->pi_state.flags = state->flags; // they tell whether OLD and NEW exist
    return ExecEvalExpr(&tap.returning->pi_state, context, is_null);
}

bool is_tapped(const ResultRelInfo *result) {
    return result->ri_projectReturning != nullptr &&
           result->ri_projectReturning->pi_state.evalfunc == log_row;
}

[[gnu::hot]] TupleTableSlot *row_without_columns() {
    static TupleTableSlot *row = nullptr;
    if (row == nullptr) [[unlikely]]
        row = in_context(TopMemoryContext, [] {
            return MakeSingleTupleTableSlot(CreateTemplateTupleDesc(0), &TTSOpsVirtual);
        });
    return row;
}

void hide_capturing_triggers(ResultRelInfo *result, Oid function) {
    if (result->ri_TrigDesc != nullptr)
        hide_triggers(*result->ri_TrigDesc, function);
}

[[gnu::hot]] void tap_leaf(ModifyTableState *statement, ResultRelInfo *leaf, Oid function) {
    hide_capturing_triggers(leaf, function);
    EState *executor = statement->ps.state;
    Tap &tap = *in_context(executor->es_query_cxt, [] { return make<Tap>(); });
    tap.returning = std::exchange(leaf->ri_projectReturning, &tap.projection);
    tap.leaf = leaf;
    tap.statement = statement;
    if (tap.returning != nullptr) {
        tap.projection = *tap.returning;
    } else {
        tap.context.ecxt_per_tuple_memory = executor->es_query_cxt;
        tap.projection.pi_exprContext = &tap.context;
        tap.projection.pi_state.resultslot = row_without_columns();
    }
    tap.projection.pi_state.evalfunc = log_row;
    tap.projection.pi_state.evalfunc_private = &tap;
}

// The executor opens a partition only on the way to storing a row there, so we go ahead of it.
[[gnu::hot]] TupleTableSlot *route_next_row(PlanState *source) {
    auto *root = first<ResultRelInfo>(source->state->es_opened_result_relations);
    const Router &router = *static_cast<Router *>(root->ri_FdwState);
    TupleTableSlot *row = router.next_row(source);
    if (TupIsNull(row))
        return row;
    ResultRelInfo *leaf = ExecFindPartition(
        router.statement, root, router.statement->mt_partition_tuple_routing, row, source->state);
    if (!is_tapped(leaf))
        tap_leaf(router.statement, leaf, router.capturing_function);
    return row;
}

[[gnu::hot]] TupleTableSlot *return_nothing(PlanState *statement) {
    while (modify_table(statement) != nullptr) {
    }
    return nullptr;
}

} // namespace

[[gnu::hot]] bool can_tap(const PlannedStmt *statement, int flags, const Capture &target) {
    const auto *plan = castNode(ModifyTable, statement->planTree);
    bool updates = plan->operation == CMD_UPDATE || plan->onConflictAction == ONCONFLICT_UPDATE;
    return target.complete && !target.has_users_transition_table &&
           (flags & (EXEC_FLAG_EXPLAIN_ONLY | EXEC_FLAG_SKIP_TRIGGERS)) == 0 &&
           plan->operation != CMD_MERGE && !statement->hasModifyingCTE && !plan->partColsUpdated &&
           !(updates && target.hides_updates);
}

[[gnu::hot]] void tap_rows(const QueryDesc *query, const Capture &target) {
    auto *statement = castNode(ModifyTableState, query->planstate);
    ResultRelInfo *root = statement->rootResultRelInfo;
    statement->mt_transition_capture = statement->mt_oc_transition_capture = nullptr;
    hide_capturing_triggers(root, target.function);
    if (statement->operation == CMD_INSERT && statement->mt_partition_tuple_routing != nullptr) {
        PlanState *source = outerPlanState(statement);
        root->ri_FdwState = in_context(query->estate->es_query_cxt, [&] {
            return make<Router>(source->ExecProcNodeReal, statement, target.function);
        });
        ExecSetExecProcNode(source, route_next_row);
    } else {
        for (ResultRelInfo &leaf : std::span(statement->resultRelInfo, statement->mt_nrels))
            tap_leaf(statement, &leaf, target.function);
    }
    if (!query->plannedstmt->hasReturning) {
        modify_table = statement->ps.ExecProcNodeReal;
        ExecSetExecProcNode(&statement->ps, return_nothing);
    }
}

[[gnu::hot]] bool finish_tap(const ResultRelInfo *result) {
    if (!is_tapped(result))
        return false;
    Tap &tap = *static_cast<Tap *>(result->ri_projectReturning->pi_state.evalfunc_private);
    if (tap.writer)
        in_context(tap.statement->ps.state->es_query_cxt, [&] { tap.writer->finish(); });
    return true;
}

} // namespace mvrewrite
