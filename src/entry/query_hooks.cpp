#include "entry/query_hooks.h"

#include "oneof/branch_plan.h"
#include "oneof/execution.h"
#include "oneof/planning.h"
#include "oneof/run.h"
#include "oneof/scan.h"
#include "oneof/surroundings.h"

extern "C" {
#include "executor/executor.h"
#include "tcop/utility.h"
}

namespace mvrewrite {
namespace {

ExecutorStart_hook_type next_start;
ExecutorRun_hook_type next_run;
ExecutorFinish_hook_type next_finish;
ExecutorEnd_hook_type next_end;
ProcessUtility_hook_type next_utility;

template <class Hook>
Hook chain(Hook &hook, std::type_identity_t<Hook> ours, std::type_identity_t<Hook> standard) {
    Hook previous = std::exchange(hook, ours);
    return previous != nullptr ? previous : standard;
}

// What every statement passes through is marked hot, here and elsewhere, so that the linker puts it
// on one page: scattered, it costs a key lookup more in TLB misses than in instructions.
[[gnu::hot]] void on_start(QueryDesc *query, int flags) {
    if (!IsA(query->plannedstmt->planTree, CustomScan))
        return next_start(query, flags);
    start_execution(query, flags, [&] { next_start(query, flags); });
}

[[gnu::hot]] bool only_reads(const QueryDesc *query) {
    return !stores_rows(query) && !surroundings().explaining;
}

// The other arguments differ between server versions.
template <class... Rest>
[[gnu::hot]] void on_run(QueryDesc *query, Rest... rest) {
    if (only_reads(query))
        return next_run(query, rest...);
    run_within({.writing = stores_rows(query)}, [&] { next_run(query, rest...); });
}

// What is left of a writable CTE runs here.
[[gnu::hot]] void on_finish(QueryDesc *query) {
    if (only_reads(query))
        return next_finish(query);
    run_within({.writing = stores_rows(query)}, [&] { next_finish(query); });
}

[[gnu::hot]] void on_end(QueryDesc *query) {
    if (run_of(query) == nullptr)
        return next_end(query);
    end_execution(query, [&] { next_end(query); });
}

Surroundings surroundings_of(const Node *command) {
    switch (nodeTag(command)) {
    case T_ExplainStmt:
        return {.explaining = true};
    case T_CopyStmt:
        return {.writing = reinterpret_cast<const CopyStmt *>(command)->is_from};
    case T_AlterDomainStmt:
    case T_CreateTableAsStmt:
    case T_IndexStmt:
        return {.writing = true};
    default:
        return {};
    }
}

template <class... Rest>
void on_utility(PlannedStmt *command, Rest... rest) {
    run_within(surroundings_of(command->utilityStmt), [&] { next_utility(command, rest...); });
}

} // namespace

void install_query_hooks() {
    register_choice_node();
    register_scan();
    watch_invalidations();
    next_planner = chain(planner_hook, plan_statement, standard_planner);
    next_start = chain(ExecutorStart_hook, on_start, standard_ExecutorStart);
    next_run = chain(ExecutorRun_hook, on_run, standard_ExecutorRun);
    next_finish = chain(ExecutorFinish_hook, on_finish, standard_ExecutorFinish);
    next_end = chain(ExecutorEnd_hook, on_end, standard_ExecutorEnd);
    next_utility = chain(ProcessUtility_hook, on_utility, standard_ProcessUtility);
}

} // namespace mvrewrite
