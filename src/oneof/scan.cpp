#include "oneof/scan.h"

#include "oneof/explain_choice.h"

extern "C" {
#include "access/detoast.h"
#include "executor/executor.h"
#include "nodes/pathnodes.h"
#include "optimizer/planmain.h"
}

namespace mvrewrite {
namespace {

constexpr const char *node_name = "OneOf";

struct OneOfState {
    CustomScanState scan;
    bool may_be_toasted;
    const List *contenders;
    const Contender *pick;
};

OneOfState *state_of(CustomScanState *scan) {
    return reinterpret_cast<OneOfState *>(scan);
}

std::span<Datum> values_of(TupleTableSlot *row) {
    return {row->tts_values, static_cast<std::size_t>(row->tts_tupleDescriptor->natts)};
}

bool is_stored_apart(const TupleTableSlot *row, int column) {
    return !row->tts_isnull[column] &&
           TupleDescAttr(row->tts_tupleDescriptor, column)->attlen == -1 &&
           VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(row->tts_values[column]));
}

// The view's lock ends with the statement, so nothing that leaves it may point into the view's
// TOAST table: a PL/pgSQL variable would outlive the next refresh.
TupleTableSlot *self_contained(CustomScanState *scan, TupleTableSlot *row) {
    slot_getallattrs(row);
    int columns = row->tts_tupleDescriptor->natts;
    int column = 0;
    while (column < columns && !is_stored_apart(row, column))
        column++;
    if (column == columns)
        return row;

    TupleTableSlot *result = ExecClearTuple(scan->ss.ps.ps_ResultTupleSlot);
    ExprContext *context = scan->ss.ps.ps_ExprContext;
    ResetExprContext(context);
    std::ranges::copy(values_of(row), result->tts_values);
    std::copy_n(row->tts_isnull, columns, result->tts_isnull);
    for (; column < columns; column++)
        if (is_stored_apart(row, column))
            result->tts_values[column] = in_context(context->ecxt_per_tuple_memory, [&] {
                auto *value = reinterpret_cast<varlena *>(DatumGetPointer(row->tts_values[column]));
                return PointerGetDatum(detoast_external_attr(value));
            });
    return ExecStoreVirtualTuple(result);
}

void begin_scan(CustomScanState *scan, EState *estate, int flags) {
    Plan *branch = outerPlan(scan->ss.ps.plan);
    if (branch == nullptr)
        elog(ERROR, "a OneOf plan was started without mvrewrite's ExecutorStart hook");
    outerPlanState(scan) = ExecInitNode(branch, estate, flags);
    scan->ss.ps.resultopsfixed = false; // mostly it hands on the branch's own slot

    TupleDesc columns = scan->ss.ps.ps_ResultTupleDesc;
    for (int column = 0; column < columns->natts; column++)
        state_of(scan)->may_be_toasted |= TupleDescAttr(columns, column)->attlen == -1;
}

TupleTableSlot *next_row(CustomScanState *scan) {
    TupleTableSlot *row = ExecProcNode(outerPlanState(scan));
    return state_of(scan)->may_be_toasted && !TupIsNull(row) ? self_contained(scan, row) : row;
}

void end_scan(CustomScanState *scan) {
    ExecEndNode(outerPlanState(scan));
}

void rescan(CustomScanState *scan) {
    ExecReScan(outerPlanState(scan));
}

void explain_scan(CustomScanState *scan, List *, ExplainState *output) {
    explain_choice(state_of(scan)->contenders, state_of(scan)->pick, output);
}

constexpr CustomExecMethods exec_methods = [] {
    CustomExecMethods methods{};
    methods.CustomName = node_name;
    methods.BeginCustomScan = begin_scan;
    methods.ExecCustomScan = next_row;
    methods.EndCustomScan = end_scan;
    methods.ReScanCustomScan = rescan;
    methods.ExplainCustomScan = explain_scan;
    return methods;
}();

Node *create_state(CustomScan *) {
    auto *state = static_cast<OneOfState *>(palloc0(sizeof(OneOfState)));
    NodeSetTag(state, T_CustomScanState);
    state->scan.methods = &exec_methods;
    return as_node(state);
}

constexpr CustomScanMethods scan_methods{node_name, create_state};

List *references_to(int source, const List *columns) {
    return mapped<TargetEntry>(columns, [&](TargetEntry *column) {
        TargetEntry *reference = flatCopyTargetEntry(column);
        reference->expr = as_expr(makeVarFromTargetEntry(source, column));
        return reference;
    });
}

Plan *plan_path(PlannerInfo *root, RelOptInfo *, CustomPath *path, List *, List *, List *) {
    CustomScan *scan = makeNode(CustomScan);
    scan->methods = &scan_methods;
    scan->flags = path->flags;
    scan->custom_private = path->custom_private;
    scan->scan.plan.targetlist = references_to(INDEX_VAR, root->processed_tlist);
    return &scan->scan.plan;
}

constexpr CustomPathMethods path_methods{node_name, plan_path, nullptr};

// The branch's own planner run is over, so the path gets a planner of its own.
CustomScan *plan_one_of(const List *columns, const Plan *estimates, bool scrolls, List *contents) {
    PlannerInfo root{};
    root.type = T_PlannerInfo;
    root.processed_tlist = const_cast<List *>(columns);
    RelOptInfo statement{};
    statement.type = T_RelOptInfo;
    statement.reloptkind = RELOPT_UPPER_REL;
    PathTarget target{};
    target.width = estimates->plan_width;

    CustomPath path{};
    path.path.type = T_CustomPath;
    path.path.pathtype = T_CustomScan;
    path.path.parent = &statement;
    path.path.pathtarget = &target;
    path.path.rows = estimates->plan_rows;
    path.path.startup_cost = estimates->startup_cost;
    path.path.total_cost = estimates->total_cost;
    path.flags = scrolls ? CUSTOMPATH_SUPPORT_BACKWARD_SCAN : 0;
    path.custom_private = contents;
    path.methods = &path_methods;
    return reinterpret_cast<CustomScan *>(create_plan(&root, &path.path));
}

} // namespace

Plan *one_of_over(Plan *branch) {
    CustomScan *scan =
        plan_one_of(branch->targetlist, branch, ExecSupportsBackwardScan(branch), NIL);
    scan->custom_scan_tlist = references_to(OUTER_VAR, branch->targetlist);
    outerPlan(scan) = branch;
    return &scan->scan.plan;
}

Plan *one_of_carrying(Choice *choice, const List *outputs, const Plan *expected, bool scrolls) {
    return &plan_one_of(outputs, expected, scrolls, list_of(choice))->scan.plan;
}

bool is_one_of(const Plan *plan) {
    return IsA(plan, CustomScan) &&
           reinterpret_cast<const CustomScan *>(plan)->methods == &scan_methods;
}

Choice *carried_by(const PlannedStmt *plan) {
    if (plan->planTree == nullptr || !is_one_of(plan->planTree) || outerPlan(plan->planTree))
        return nullptr;
    return first<Choice>(reinterpret_cast<CustomScan *>(plan->planTree)->custom_private);
}

Plan *scrollable(Plan *one_of) {
    if (ExecSupportsBackwardScan(one_of))
        return one_of;
    Plan *material = materialize_finished_plan(one_of);
    material->targetlist = reinterpret_cast<CustomScan *>(one_of)->custom_scan_tlist;
    return material;
}

void show_choice(PlanState *top, const List *contenders, const Contender *pick) {
    if (IsA(top, MaterialState))
        top = outerPlanState(top);
    if (!is_one_of(top->plan))
        return;
    auto *state = reinterpret_cast<OneOfState *>(top);
    state->contenders = contenders;
    state->pick = pick;
}

void register_scan() {
    RegisterCustomScanMethods(&scan_methods);
}

} // namespace mvrewrite
