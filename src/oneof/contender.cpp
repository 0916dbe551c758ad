#include "oneof/contender.h"

#include "expr/build.h"
#include "expr/guard.h"
#include "pg/plan_tree.h"
#include "rewrite/guard_check.h"

extern "C" {
#include "access/relation.h"
#include "storage/bufmgr.h"
#include "utils/regproc.h"
}

namespace mvrewrite {
namespace {

// Unpacking a pending change and merging it in, as a number of rows scanned.
constexpr double rows_per_pending_change = 8;

constexpr Reason locked{"busy", "an index or table that the rewritten query reads is locked"};

bool is_gated_shut(const Plan *plan) {
    if (!IsA(plan, Result))
        return false;
    return any_of(each(as<List>(reinterpret_cast<const Result *>(plan)->resconstantqual)),
                  [](const Node *condition) {
                      const auto *constant = as<Const>(condition);
                      return is_false(condition) || (constant != nullptr && constant->constisnull);
                  });
}

bool needs_no_parameter(const List *guard) {
    GuardKind kind = read_guard(guard).kind;
    return kind != GuardKind::Condition && kind != GuardKind::Implication;
}

// For a plan whose additions are not permitted.
Reason why_forbidden(const BranchPlan &plan) {
    for (Oid function : each_oid(plan.functions)) {
        if (may_execute(function))
            continue;
        const char *name = format_procedure(function);
        return {"no_privilege",
                psprintf("the rewritten query calls %s, which the user may not execute", name),
                psprintf("GRANT EXECUTE ON FUNCTION %s TO %s", name,
                         quote_identifier(GetUserNameFromId(GetUserId(), false)))};
    }
    return {"no_privilege", "the rewritten query reads a table with row security"};
}

bool has_no_pages(Oid view) {
    Relation relation = relation_open(view, NoLock);
    bool empty = RelationGetNumberOfBlocks(relation) == 0;
    relation_close(relation, NoLock);
    return empty;
}

} // namespace

void Contest::release(const List *kept) {
    gate.release(kept);
    releases++;
}

Metadata Contender::metadata() const {
    if (is_base())
        return {};
    return {Metadata::Kind::Materialized, branch_.views, readiness_, pending_rows_};
}

Cost Contender::least_cost() {
    if (!is_base())
        return branch_.least_cost;

    Choice &choice = contest_.choice;
    if (!choice.base_floor)
        choice.base_floor.emplace(choice.original.query);
    Cost least =
        std::max(choice.base_floor->cost(choice.is_reused()), choice.offer->earlier_base_cost);
    for (const auto *other : each<Contender>(contest_.contenders))
        if (!other->is_base() && other->branch_.plan)
            least = std::max(least, choice.base_floor->cost_given(other->branch_.plan->profile,
                                                                  choice.is_reused()));
    return least;
}

const PlannedStmt *Contender::plan() {
    if (is_base() && (!branch_.plan || branch_.plan->outdated())) {
        contest_.release();
        branch_.plan.replace(&branch_,
                             plan_base(contest_.choice, branch_, contest_.planning_input()));
    } else if (!branch_.plan && admit()) {
        Reason refusal = locked;
        branch_.plan.replace(&branch_, plan_on_views(contest_.choice, branch_, contest_.gate,
                                                     contest_.planning_input(), refusal));
        if (!branch_.plan)
            drop(refusal);
        else if (!additions_permitted(*branch_.plan.get()))
            drop(why_forbidden(*branch_.plan.get()));
    }
    return dropped_ ? nullptr : branch_.plan->statement;
}

Cost Contender::cost() {
    const PlannedStmt *statement = plan();
    if (statement == nullptr)
        return never;
    double backlog_growth = std::max(pending_rows_ - branch_.plan->pending_rows, 0.0);
    return statement->planTree->total_cost +
           backlog_growth * rows_per_pending_change * cpu_tuple_cost;
}

double Contender::rows() {
    const PlannedStmt *statement = plan();
    return statement != nullptr ? statement->planTree->plan_rows : 0;
}

bool Contender::provably_empty() {
    const PlannedStmt *statement = plan();
    if (statement == nullptr)
        return false;
    for (const Plan *node = statement->planTree; node != nullptr; node = only_input(node))
        if (is_gated_shut(node))
            return true;
    const Scan *scan = only_scan(statement->planTree);
    Oid scanned =
        scan != nullptr ? rt_fetch(scan->scanrelid, statement->rtable)->relid : InvalidOid;
    return list_member_oid(branch_.views, scanned) && admit() && has_no_pages(scanned);
}

bool Contender::drop(Reason reason) {
    dropped_ = reason;
    return false;
}

bool Contender::pass_gate() {
    Readiness told = std::exchange(readiness_, Readiness::Ready);
    double told_pending = std::exchange(pending_rows_, 0);
    for (int i = 0; Oid view : each_oid(branch_.views)) {
        const Verdict &verdict = contest_.gate.verdict(view);
        if (verdict.readiness != Readiness::Ready)
            readiness_ = verdict.readiness;
        if (verdict.readiness == Readiness::NotReady)
            return drop(verdict.reason);
        pending_rows_ += verdict.pending_rows;
        if (branch_.plan && !equal(verdict.repair, nth(branch_.plan->repairs, i)))
            branch_.plan.replace(&branch_, nullptr);
        i++;
    }
    branch_.readiness = readiness_;
    surprised_ = readiness_ != told || pending_rows_ != told_pending || !branch_.plan;
    return true;
}

bool Contender::pass_guards() {
    const List *guards = branch_.guards;
    // A generic plan has no values to look at until it is run.
    if (contest_.choice.original.has_parameters && contest_.params == nullptr)
        guards = filtered<List>(guards, needs_no_parameter);
    if (guards == NIL)
        return true;
    auto verdict_of = [&](Oid view) -> const Verdict & { return contest_.gate.verdict(view); };
    dropped_ = check_guards(guards, {contest_.params, contest_.gate.snapshot(), verdict_of});
    return !dropped_;
}

bool Contender::admit() {
    if (dropped_ || is_admitted())
        return !dropped_;

    const Offer &offer = *contest_.choice.offer.get();
    bool others_untried = offer.cut_short || list_length(branch_.views) > 1;
    if (!pass_gate()) {
        contest_.wants_search |= others_untried;
        return false;
    }
    if (!pass_guards()) {
        // Guards come and go with each execution, so have every other view at hand from now on.
        if (others_untried && !offer.every_view)
            contest_.wants_search = contest_.wants_every_view = true;
        return false;
    }
    admitted_at_ = contest_.releases;
    return true;
}

bool Contender::lock_to_run() {
    if (is_base()) {
        do {
            plan();
            lock_base(*branch_.plan.get());
        } while (branch_.plan->outdated());
        return true;
    }
    // Taking a lock brings the invalidations of whoever held it before.
    for (bool fresh = false;; fresh = true) {
        if (plan() == nullptr)
            return false;
        BranchPlan &planned = *branch_.plan.get();
        if (!lock_for_views(planned))
            return drop(locked);
        bool current = !planned.outdated();
        if (current && additions_permitted(planned))
            return true;
        unlock_indexes(planned.indexes);
        if (current)
            return drop(why_forbidden(planned));
        if (fresh)
            return drop(locked);
        branch_.plan.replace(&branch_, nullptr);
    }
}

} // namespace mvrewrite
