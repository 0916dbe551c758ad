// The plan node Custom Scan (OneOf). As a carrier it has no child and holds a Choice; on top of the
// chosen branch it passes rows on, and tells EXPLAIN of the choice.
#pragma once

#include "pg/node.h"

extern "C" {
#include "nodes/execnodes.h"
#include "nodes/extensible.h"
}

namespace mvrewrite {

struct Choice;
class Contender;

Plan *one_of_over(Plan *branch);
// It has the statement's columns, and the estimates of the branch that is expected to run.
Plan *one_of_carrying(Choice *choice, const List *outputs, const Plan *expected, bool scrolls);

bool is_one_of(const Plan *plan);
// Null unless the plan is a carrier.
Choice *carried_by(const PlannedStmt *plan);

// A plan that can run backward, from one with OneOf on top.
Plan *scrollable(Plan *one_of);

// Tells the node on top of a started plan, if there is one, what it was chosen from.
void show_choice(PlanState *top, const List *contenders, const Contender *pick);

void register_scan();

} // namespace mvrewrite
