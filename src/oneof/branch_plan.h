// Plans one branch as a whole statement, and takes the locks that running it needs.
#pragma once

#include "oneof/choice.h"
#include "oneof/view_gate.h"

extern "C" {
#include "optimizer/planner.h"
}

namespace mvrewrite {

// The planner that comes after us in the chain of hooks.
extern planner_hook_type next_planner;

struct PlanningInput {
    const char *text;
    ParamListInfo params; // null for a generic plan
};

// Like stock, it waits for its locks and keeps them; so hold no view's lock.
BranchPlan *plan_base(const Choice &choice, const Branch &base, const PlanningInput &input);
void lock_base(const BranchPlan &plan);

// The gate has passed the branch's views. Neither waits: null or false means that something is
// locked, unless `refusal` is set. Planning leaves no lock behind.
BranchPlan *plan_on_views(const Choice &choice, const Branch &branch, ViewGate &gate,
                          const PlanningInput &input, Reason &refusal);
bool lock_for_views(const BranchPlan &plan);
// Releases those of lock_for_views' locks that would hold up a refresh.
void unlock_indexes(const List *indexes);

// May the current user do what the branch adds to the statement?
bool additions_permitted(const BranchPlan &plan);

} // namespace mvrewrite
