// To the planner the scan is a function in FROM, whose path a custom scan replaces. The function
// itself only raises an error, so SQL has no way to the rows.
#include "readiness/live/pending_rows.h"

#include "catalog/storage.h"
#include "expr/build.h"
#include "readiness/live/net_rows.h"

extern "C" {
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/supportnodes.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
}

namespace mvrewrite {
namespace {

enum Argument { Seal, View, Table, Columns, Inherits, Padding, Expected };

// SQL can pass NULL as an internal argument, but cannot give it a type modifier.
constexpr int32 seal_typmod = 1;
constexpr const char *scan_name = "Pending Rows";

Datum argument(const List *arguments, Argument which) {
    return nth<Const>(arguments, which)->constvalue;
}

// The arguments of a call that pending_rows_rte() made, or NIL.
List *sealed_arguments(const Node *expression) {
    auto *call = as<FuncExpr>(expression);
    auto *seal = call != nullptr && call->args != NIL ? as<Const>(nth(call->args, Seal)) : nullptr;
    return seal != nullptr && seal->consttype == INTERNALOID && seal->consttypmod == seal_typmod
               ? call->args
               : NIL;
}

struct Cursor {
    CustomScanState scan;
    const Vector<NetRow> *rows;
    bool with_padding;
    std::size_t position;
    bool padding_is_next; // for the row at that position
};

void read_rows(Cursor &cursor) {
    const List *arguments = reinterpret_cast<CustomScan *>(cursor.scan.ss.ps.plan)->custom_exprs;
    auto *columns = reinterpret_cast<int2vector *>(DatumGetPointer(argument(arguments, Columns)));
    NetRequest request{DatumGetObjectId(argument(arguments, View)),
                       DatumGetObjectId(argument(arguments, Table)),
                       DatumGetBool(argument(arguments, Inherits)),
                       {columns->values, static_cast<std::size_t>(columns->dim1)},
                       DatumGetInt32(argument(arguments, Expected))};
    const EState *executor = cursor.scan.ss.ps.state;
    cursor.rows = in_context(executor->es_query_cxt, [&] {
        return make<Vector<NetRow>>(net_rows(request, executor->es_snapshot));
    });
    cursor.with_padding = DatumGetBool(argument(arguments, Padding));
}

TupleTableSlot *next_row(ScanState *scan) {
    auto &cursor = *reinterpret_cast<Cursor *>(scan);
    TupleTableSlot *slot = ExecClearTuple(scan->ss_ScanTupleSlot);
    if (cursor.position == cursor.rows->size())
        return slot;
    const NetRow &row = (*cursor.rows)[cursor.position];
    bool padding = cursor.padding_is_next;
    cursor.padding_is_next = cursor.with_padding && !padding;
    if (!cursor.padding_is_next)
        cursor.position++;

    Bytes values = row.values();
    int width = slot->tts_tupleDescriptor->natts - 2;
    in_context(scan->ps.ps_ExprContext->ecxt_per_tuple_memory, [&] {
        for (int i = 0; i < width; i++)
            slot->tts_values[i] =
                decode_value(take_value(values), TupleDescAttr(slot->tts_tupleDescriptor, i),
                             &slot->tts_isnull[i]);
    });
    slot->tts_values[width] = BoolGetDatum(row.deleted != padding);
    slot->tts_values[width + 1] = BoolGetDatum(padding);
    slot->tts_isnull[width] = slot->tts_isnull[width + 1] = false;
    return ExecStoreVirtualTuple(slot);
}

constexpr CustomExecMethods cursor_methods = [] {
    CustomExecMethods methods{};
    methods.CustomName = scan_name;
    methods.BeginCustomScan = [](CustomScanState *scan, EState *, int flags) {
        // A cursor may outlive the log, which DROP EXTENSION takes away.
        if ((flags & EXEC_FLAG_EXPLAIN_ONLY) == 0)
            read_rows(*reinterpret_cast<Cursor *>(scan));
    };
    methods.ExecCustomScan = [](CustomScanState *scan) {
        return ExecScan(&scan->ss, next_row, [](ScanState *, TupleTableSlot *) { return true; });
    };
    methods.EndCustomScan = [](CustomScanState *) {};
    methods.ReScanCustomScan = [](CustomScanState *scan) {
        auto *cursor = reinterpret_cast<Cursor *>(scan);
        cursor->position = 0;
        cursor->padding_is_next = false;
        ExecScanReScan(&scan->ss);
    };
    return methods;
}();

Node *create_cursor(CustomScan *) {
    auto *cursor = make<Cursor>();
    NodeSetTag(cursor, T_CustomScanState);
    cursor->scan.methods = &cursor_methods;
    return as_node(cursor);
}

constexpr CustomScanMethods plan_methods{scan_name, create_cursor};

Plan *create_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *, List *outputs, List *conditions,
                  List *) {
    const auto *function = first<RangeTblFunction>(planner_rt_fetch(rel->relid, root)->functions);
    CustomScan *plan = makeNode(CustomScan);
    plan->methods = &plan_methods;
    plan->scan.plan.targetlist = outputs;
    plan->scan.plan.qual = extract_actual_clauses(conditions, false);
    plan->custom_exprs = sealed_arguments(function->funcexpr);
    for (int i = 0; i < function->funccolcount; i++) {
        auto number = static_cast<AttrNumber>(i + 1);
        Var *column = makeVar(
            static_cast<int>(rel->relid), number, nth_oid(function->funccoltypes, i),
            nth_int(function->funccoltypmods, i), nth_oid(function->funccolcollations, i), 0);
        plan->custom_scan_tlist = lappend(plan->custom_scan_tlist,
                                          makeTargetEntry(as_expr(column), number, nullptr, false));
    }
    return &plan->scan.plan;
}

constexpr CustomPathMethods path_methods{scan_name, create_plan, nullptr};
set_rel_pathlist_hook_type next_hook = nullptr;

[[gnu::hot]] void replace_function_scan(PlannerInfo *root, RelOptInfo *rel, Index index,
                                        RangeTblEntry *rte) {
    if (next_hook != nullptr)
        next_hook(root, rel, index, rte);
    if (rte->rtekind != RTE_FUNCTION ||
        sealed_arguments(first<RangeTblFunction>(rte->functions)->funcexpr) == NIL ||
        IS_DUMMY_REL(rel))
        return;
    CustomPath *path = makeNode(CustomPath);
    path->path = *first<Path>(rel->pathlist);
    path->path.type = T_CustomPath;
    path->path.pathtype = T_CustomScan;
    path->path.startup_cost += cpu_tuple_cost * rel->tuples;
    path->path.total_cost += cpu_tuple_cost * rel->tuples;
    path->methods = &path_methods;
    rel->pathlist = list_of(path);
}

Node *relation_const(Oid relation) {
    return as_node(makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid), ObjectIdGetDatum(relation),
                             false, true));
}

} // namespace

RangeTblEntry *pending_rows_rte(const PendingScan &scan) {
    static bool is_hooked = false; // not before it is needed, since every statement pays for a hook
    if (!std::exchange(is_hooked, true))
        next_hook = std::exchange(set_rel_pathlist_hook, replace_function_scan);

    RangeTblFunction *function = makeNode(RangeTblFunction);
    auto add_column = [&](const char *name, const Node *model) {
        function->funccolnames = lappend(function->funccolnames, makeString(pstrdup(name)));
        function->funccoltypes = lappend_oid(function->funccoltypes, exprType(model));
        function->funccoltypmods = lappend_int(function->funccoltypmods, exprTypmod(model));
        function->funccolcollations =
            lappend_oid(function->funccolcollations, exprCollation(model));
        function->funccolcount++;
    };
    Vector<int16> numbers;
    for (const Var *column : each<Var>(scan.columns)) {
        numbers.push_back(column->varattno);
        add_column(get_attname(scan.changes.table, column->varattno, false), as_node(column));
    }
    add_column("is deleted", bool_const(false));
    add_column("is padding", bool_const(false));

    int2vector *columns = buildint2vector(numbers.data(), static_cast<int>(numbers.size()));
    List *arguments = list_of(
        makeNullConst(INTERNALOID, seal_typmod, InvalidOid), relation_const(scan.view),
        relation_const(scan.changes.table),
        makeConst(INT2VECTOROID, -1, InvalidOid, -1, PointerGetDatum(columns), false, false),
        bool_const(scan.inherits), bool_const(scan.with_padding), int4_const(scan.changes.rows));
    function->funcexpr =
        call(extension_function("pending_rows", {INTERNALOID, REGCLASSOID, REGCLASSOID,
                                                 INT2VECTOROID, BOOLOID, BOOLOID, INT4OID}),
             arguments);
    as<FuncExpr>(function->funcexpr)->funcretset = true;

    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = RTE_FUNCTION;
    rte->functions = list_of(function);
    rte->eref =
        makeAlias(psprintf("pending %s", get_rel_name(scan.changes.table)), function->funccolnames);
    rte->inFromCl = true;
    return rte;
}

Node *estimate_pending_rows(Node *request) {
    auto *rows = IsA(request, SupportRequestRows) ? castNode(SupportRequestRows, request) : nullptr;
    const List *arguments = rows != nullptr ? sealed_arguments(rows->node) : NIL;
    if (arguments == NIL)
        return nullptr;
    rows->rows = DatumGetInt32(argument(arguments, Expected));
    return request;
}

void install_pending_scan() {
    RegisterCustomScanMethods(&plan_methods);
}

} // namespace mvrewrite
