#include "oneof/carrier.h"

#include "oneof/scan.h"

extern "C" {
#include "executor/executor.h"
}

namespace mvrewrite {
namespace {

PlanInvalItem *dependency_on(Oid function) {
    PlanInvalItem *item = makeNode(PlanInvalItem);
    item->cacheId = PROCOID;
    item->hashValue = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
    return item;
}

void inherit_dependencies(PlannedStmt *carrier, const Branch &branch) {
    if (!branch.plan)
        return;
    const PlannedStmt *plan = branch.plan->statement;
    carrier->relationOids = list_concat(carrier->relationOids, plan->relationOids);
    carrier->invalItems = list_concat(carrier->invalItems, plan->invalItems);
    carrier->transientPlan |= plan->transientPlan;
    carrier->dependsOnRole |= plan->dependsOnRole;
}

} // namespace

PlannedStmt *depending_on_offer(PlannedStmt *plan, const Choice &choice) {
    if (choice.offer)
        plan->relationOids = list_concat(plan->relationOids, choice.offer->relations);
    // A rewrite may have put a function's definition in the place of its call.
    for (Oid function : each_oid(choice.original.functions))
        if (function >= FirstNormalObjectId)
            plan->invalItems = lappend(plan->invalItems, dependency_on(function));
    return plan;
}

PlannedStmt *make_carrier(Choice &choice, const Branch &expected, const Branch &base) {
    const Query *query = choice.original.query;
    const PlannedStmt *model = expected.plan->statement;
    const PlannedStmt *base_plan = base.plan ? base.plan->statement : nullptr;

    PlannedStmt *carrier = makeNode(PlannedStmt);
    carrier->commandType = model->commandType;
    carrier->queryId = model->queryId;
    carrier->hasReturning = model->hasReturning;
    carrier->hasModifyingCTE = query->hasModifyingCTE;
    carrier->canSetTag = model->canSetTag;
    carrier->utilityStmt = model->utilityStmt;
    carrier->stmt_location = model->stmt_location;
    carrier->stmt_len = model->stmt_len;
    carrier->rowMarks = base_plan != nullptr ? base_plan->rowMarks : NIL;
    // The plan cache prices planning by the length of the range table, so the base shows its own.
    if (&expected == &base) {
        carrier->rtable = model->rtable;
        base.plan->locked_by_carrier = true;
    } else {
        choice.original.permissions.attach_to(carrier);
    }

    // A portal that may scroll unasked makes a view's branch store its rows, so only cursors do.
    bool asked = (choice.original.cursor_options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) != 0;
    bool scrolls = (asked || &expected == &base) && ExecSupportsBackwardScan(base_plan->planTree);
    const List *outputs =
        query->commandType == CMD_SELECT ? query->targetList : query->returningList;
    carrier->planTree = one_of_carrying(&choice, outputs, model->planTree, scrolls);

    inherit_dependencies(carrier, base);
    for (const auto *branch : each<Branch>(choice.offer ? choice.offer->branches : NIL))
        inherit_dependencies(carrier, *branch);
    return depending_on_offer(carrier, choice);
}

} // namespace mvrewrite
