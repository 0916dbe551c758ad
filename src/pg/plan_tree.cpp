#include "pg/plan_tree.h"

namespace mvrewrite {
namespace {

Relation index_of(const PlanState *state) {
    switch (nodeTag(state)) {
    case T_IndexScanState:
        return reinterpret_cast<const IndexScanState *>(state)->iss_RelationDesc;
    case T_IndexOnlyScanState:
        return reinterpret_cast<const IndexOnlyScanState *>(state)->ioss_RelationDesc;
    case T_BitmapIndexScanState:
        return reinterpret_cast<const BitmapIndexScanState *>(state)->biss_RelationDesc;
    default:
        return nullptr;
    }
}

struct IndexWalk {
    FunctionRef<void(Relation)> visit;
    List *seen = NIL; // a subplan is reached once for each reference to it
};

bool walk_indexes(PlanState *state, void *context) {
    auto *walk = static_cast<IndexWalk *>(context);
    if (Relation index = index_of(state); index != nullptr && !list_member_ptr(walk->seen, state)) {
        walk->seen = lappend(walk->seen, state);
        walk->visit(index);
    }
#if PG_VERSION_NUM >= 160000
    return planstate_tree_walker(state, walk_indexes, context);
#else
    auto *untyped = reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(walk_indexes));
    return planstate_tree_walker(state, untyped, context);
#endif
}

} // namespace

const Plan *only_input(const Plan *plan) {
    if (IsA(plan, SubqueryScan))
        return reinterpret_cast<const SubqueryScan *>(plan)->subplan;
    if (IsA(plan, BitmapHeapScan) || plan->righttree != nullptr)
        return nullptr;
    return plan->lefttree;
}

const Scan *only_scan(const Plan *plan) {
    while (const Plan *input = only_input(plan))
        plan = input;
    bool scans = IsA(plan, SeqScan) || IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan) ||
                 IsA(plan, BitmapHeapScan);
    return scans ? reinterpret_cast<const Scan *>(plan) : nullptr;
}

void for_each_scanned_index(PlanState *top, FunctionRef<void(Relation)> visit) {
    IndexWalk walk{visit};
    walk_indexes(top, &walk);
    for (auto *subplan : each<PlanState>(top->state->es_subplanstates))
        if (subplan != nullptr)
            walk_indexes(subplan, &walk);
}

} // namespace mvrewrite
