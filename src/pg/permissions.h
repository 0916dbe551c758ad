// A statement's permission entries, apart from its Query. 15 keeps them in the range table, 16 in a
// list beside it.
#pragma once

#include "pg/node.h"

extern "C" {
#include "nodes/plannodes.h"
}

namespace mvrewrite {

struct Permissions {
    List *relations = NIL; // a range table entry for each table and plain view
    List *details = NIL;   // from 16 on, an RTEPermissionInfo for each of those

    // Adds those of one query level, in the planner's form.
    void add_level(const Query *level);
    Permissions copy() const { return {deep_copy(relations), deep_copy(details)}; }

    bool covers(Oid relation) const;
    // Would the executor's check pass?
    bool granted() const;
    // Makes the executor check them for this plan.
    void attach_to(PlannedStmt *plan) const;
};

// Stops the executor from checking the relations that the plan only reads.
void waive_read_permissions(PlannedStmt *plan);

// Adds the OIDs of the functions that the node itself calls, unless they are there.
void add_functions_of(Node *node, List *&functions);
bool may_execute(Oid function);

} // namespace mvrewrite
