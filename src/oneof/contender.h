// A branch during one choice: whether it has passed the gate, and its face towards a cost function.
#pragma once

#include "mvrewrite/cost.h"
#include "oneof/branch_plan.h"

namespace mvrewrite {

// What the contenders of one choice share.
struct Contest {
    Choice &choice;
    ViewGate gate;
    const char *text;
    ParamListInfo params; // the execution's, or a custom plan's

    List *contenders = NIL; // the base first
    // Why a new search could find what the offer lacks.
    bool wants_search = false;
    bool wants_every_view = false;
    int releases = 0;

    PlanningInput planning_input() const { return {text, choice.custom ? params : nullptr}; }
    // Unlocks the views; each contender has to pass the gate again.
    void release(const List *kept = NIL);
};

class Contender final : public Candidate {
public:
    Contender(Contest &contest, Branch &branch)
        : contest_(contest), branch_(branch), readiness_(branch.readiness),
          pending_rows_(branch.plan ? branch.plan->pending_rows : 0) {}

    Metadata metadata() const override;
    Cost least_cost() override;
    const PlannedStmt *plan() override;
    Cost cost() override;
    double rows() override;
    bool provably_empty() override;

    Branch &branch() const { return branch_; }
    bool is_base() const { return branch_.views == NIL; }
    Readiness readiness() const { return readiness_; }
    Reason dropped() const { return dropped_; }

    // Has it passed the gate and its guards, with its views locked ever since?
    bool is_admitted() const { return is_base() || admitted_at_ == contest_.releases; }
    // Both return false if that drops it.
    bool admit();
    bool lock_to_run();
    bool drop(Reason reason); // returns false
    // Did the gate say something else than the cost function was told?
    bool has_surprised() const { return surprised_; }

private:
    bool pass_gate();
    bool pass_guards();

    Contest &contest_;
    Branch &branch_;
    // Until it is admitted, these are what the gate said last time.
    Readiness readiness_;
    double pending_rows_;
    Reason dropped_;
    bool surprised_ = false;
    int admitted_at_ = -1;
};

} // namespace mvrewrite
