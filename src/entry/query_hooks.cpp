#include "entry/query_hooks.h"

#include "entry/chain.h"
#include "oneof/branch_plan.h"
#include "oneof/execution.h"
#include "oneof/planning.h"
#include "oneof/run.h"
#include "oneof/scan.h"
#include "oneof/surroundings.h"
#include "readiness/hidden_triggers.h"
#include "readiness/own_writes.h"

extern "C" {
#include "executor/executor.h"
}

namespace mvrewrite {
namespace {

ExecutorStart_hook_type next_start;
ExecutorEnd_hook_type next_end;

bool has_results(const QueryDesc *query) {
    return query->estate->es_opened_result_relations != NIL;
}

inline void start_plan(QueryDesc *query, int flags) {
    if (IsA(query->plannedstmt->planTree, ModifyTable))
        start_write(next_start, query, flags);
    else
        next_start(query, flags);
}

// What every statement passes through is marked hot, here and elsewhere, so that the linker puts it
// on one page. A key lookup pays for each function that it enters, not for the instructions.
[[gnu::hot]] void on_start(QueryDesc *query, int flags) {
    restore_triggers();
    if (IsA(query->plannedstmt->planTree, CustomScan))
        start_execution(query, flags, [&] { start_plan(query, flags); });
    else
        start_plan(query, flags);
    enter_executor(query);
    if (has_results(query))
        begin_executor(query);
}

[[gnu::hot]] void on_end(QueryDesc *query) {
    leave_executor(query);
    if (has_results(query))
        end_executor(query);
    if (any_run_under_way())
        end_execution(query, [&] { next_end(query); });
    else
        next_end(query);
}

} // namespace

void install_query_hooks() {
    register_choice_node();
    register_scan();
    watch_invalidations();
    install_own_writes();
    next_planner = chain(planner_hook, plan_statement, standard_planner);
    next_start = chain(ExecutorStart_hook, on_start, standard_ExecutorStart);
    next_end = chain(ExecutorEnd_hook, on_end, standard_ExecutorEnd);
}

} // namespace mvrewrite
