#include "oneof/execution.h"

#include "oneof/chooser.h"
#include "oneof/run.h"
#include "oneof/scan.h"
#include "oneof/surroundings.h"
#include "pg/plan_tree.h"
#include "stats/counters.h"

extern "C" {
#include "executor/executor.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/plancache.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

MissObserver miss_observer;

// The plan cache settled on a generic plan by the view's cost. Whether the base should be generic
// too is then decided here, by the cache's own rule.
bool wants_custom_base(Choice &choice, Contender &base, ParamListInfo params) {
    constexpr int trials = 5;
    if (!choice.view_won || choice.custom || !choice.original.has_parameters || params == nullptr ||
        plan_cache_mode == PLAN_CACHE_MODE_FORCE_GENERIC_PLAN)
        return false;
    const CustomPlanHistory &history = choice.custom_bases;
    return history.count < trials || base.cost() >= history.total_cost / history.count;
}

PlannedStmt *custom_base(Choice &choice, const Branch &base, const QueryDesc *query) {
    PlannedStmt *plan = plan_base(choice, base, {query->sourceText, query->params})->statement;
    choice.custom_bases.count++;
    choice.custom_bases.total_cost +=
        plan->planTree->total_cost + 1000 * cpu_operator_cost * (list_length(plan->rtable) + 1);
    return plan;
}

PlannedStmt *plan_to_run(Choice &choice, Contender &pick, const QueryDesc *query) {
    if (pick.is_base() && wants_custom_base(choice, pick, query->params))
        return custom_base(choice, pick.branch(), query);
    if (pick.is_base())
        pick.lock_to_run();
    return pick.branch().plan->statement;
}

// The base runs as stock's very plan unless it has to show the choice, or to scroll.
PlannedStmt *fitted(PlannedStmt *plan, bool shows_choice, int flags) {
    bool must_scroll =
        (flags & EXEC_FLAG_BACKWARD) != 0 && !ExecSupportsBackwardScan(plan->planTree);
    if (!must_scroll && (!shows_choice || is_one_of(plan->planTree)))
        return plan;
    plan = flat_copy(plan);
    if (!is_one_of(plan->planTree))
        plan->planTree = one_of_over(plan->planTree);
    if (must_scroll)
        plan->planTree = scrollable(plan->planTree);
    return plan;
}

// The executor keeps its locks on indexes until commit. Ours on the same ones end with the run.
void release_executor_locks(const Run &run) {
    for_each_scanned_index(run.query->planstate, [&](Relation index) {
        if (list_member_oid(run.indexes, RelationGetRelid(index)))
            UnlockRelationOid(RelationGetRelid(index), AccessShareLock);
    });
}

void count_execution(Run &run, const Choice &choice, const Chooser &chooser) {
    for (Oid view : each_oid(run.views))
        count_hit(view);
    for (Oid view : each_oid(chooser.fallen_views()))
        count_fallback(view);
    if (run.views != NIL || choice.quick_base || !chooser.views_allowed() || !choice.offer ||
        !choice.offer->aggregates || miss_observer.started == nullptr)
        return;
    miss_observer.started({run.query, choice.original.query});
    run.is_miss = true;
    INSTR_TIME_SET_CURRENT(run.started_at);
}

void report_miss(const Run &run) {
    instr_time elapsed;
    INSTR_TIME_SET_CURRENT(elapsed);
    INSTR_TIME_SUBTRACT(elapsed, run.started_at);
    miss_observer.ended({run.query, carried_by(run.carrier)->original.query},
                        INSTR_TIME_GET_MILLISEC(elapsed));
}

} // namespace

void observe_misses(const MissObserver &observer) {
    miss_observer = observer;
}

void start_execution(QueryDesc *query, int flags, FunctionRef<void()> next) {
    Choice *choice = carried_by(query->plannedstmt);
    if (choice == nullptr)
        return next();

    Run &run = *begin_run(query);
    MemoryContext caller = MemoryContextSwitchTo(run.memory);
    AcceptInvalidationMessages();
    choice->executions++;
    bool only_explained = (flags & EXEC_FLAG_EXPLAIN_ONLY) != 0;
    bool observed = only_explained || query->instrument_options != 0;
    auto *chooser =
        make<Chooser>(*choice, query->snapshot, Moment::ExecutorStart, query->sourceText,
                      query->params, must_be_exact() || stores_rows(query));
    Contender &pick = chooser->choose(observed && is_being_explained());
    bool shows_choice = observed && list_length(chooser->contenders()) > 1;
    query->plannedstmt = fitted(plan_to_run(*choice, pick, query), shows_choice, flags);
    if (!pick.is_base()) {
        run.views = pick.branch().views;
        run.indexes = pick.branch().plan->indexes;
    }
    MemoryContextSwitchTo(caller);

    next();

    in_context(run.memory, [&] {
        show_choice(query->planstate, chooser->contenders(), &pick);
        if (run.indexes != NIL)
            release_executor_locks(run);
        if (!only_explained)
            count_execution(run, *choice, *chooser);
    });
}

// Held to commit, a view's locks would deadlock a transaction that reads and then updates against
// one that updates and then refreshes.
void end_execution(QueryDesc *query, FunctionRef<void()> next) {
    const Run *run = run_of(query);
    if (run != nullptr && run->is_miss)
        in_context(run->memory, [&] { report_miss(*run); });
    next();
    if (run == nullptr)
        return;
    query->plannedstmt = run->carrier;
    unlock_indexes(run->indexes);
    for (Oid view : each_oid(run->views))
        UnlockRelationOid(view, AccessShareLock);
    MemoryContextDelete(run->memory);
}

} // namespace mvrewrite
