#include "flatten/lift_filters.h"

#include "expr/build.h"
#include "expr/evaluate.h"
#include "flatten/levels.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

Node *over_outputs(Node *node, const Query *groups, int index, bool &failed) {
    TargetEntry *output = tlist_member(as_expr(node), groups->targetList);
    if (output != nullptr && !output->resjunk && !is<Const>(node))
        return as_node(makeVarFromTargetEntry(index, output));
    if (is<Var>(node) || is<Aggref>(node) || is<GroupingFunc>(node) || is<SubLink>(node)) {
        failed = true;
        return node;
    }
    return map_children(node,
                        [&](Node *child) { return over_outputs(child, groups, index, failed); });
}

// Takes the conditions that can go out of the subquery, and returns them as its parent reads them.
List *take_filters(Query *groups, int index) {
    List *taken = NIL;
    auto remaining = [&](const Node *clause) {
        return where_clause(filtered(conjuncts_of(clause), [&](Node *condition) {
            bool stays = false;
            Node *outside = over_outputs(condition, groups, index, stays);
            stays = stays || may_raise_by_row(outside);
            taken = stays ? taken : lappend(taken, outside);
            return stays;
        }));
    };
    groups->jointree = makeFromExpr(groups->jointree->fromlist, remaining(groups->jointree->quals));
    groups->havingQual = remaining(groups->havingQual);
    return taken;
}

Node *lift_below(Node *join_tree, Query *level, Bitmapset *&lifted) {
    auto *reference = as<RangeTblRef>(join_tree);
    if (reference == nullptr)
        return is<FromExpr>(join_tree) || is<JoinExpr>(join_tree) || is<List>(join_tree)
                   ? map_children(join_tree,
                                  [&](Node *child) { return lift_below(child, level, lifted); })
                   : join_tree;
    RangeTblEntry *rte = flat_copy(rte_at(level, reference->rtindex));
    if (rte->rtekind != RTE_SUBQUERY || rte->security_barrier || rte->lateral ||
        !has_exact_groups(rte->subquery))
        return join_tree;
    rte->subquery = flat_copy(rte->subquery);
    List *filters = take_filters(rte->subquery, reference->rtindex);
    if (filters == NIL)
        return join_tree;
    lfirst(list_nth_cell(level->rtable, reference->rtindex - 1)) = rte;
    lifted = bms_add_member(lifted, reference->rtindex);
    return as_node(makeFromExpr(list_of(reference), where_clause(filters)));
}

} // namespace

Query *with_filters_lifted(const Query *level, Bitmapset *&lifted) {
    Query *result = flat_copy(level);
    result->rtable = list_copy(level->rtable);
    result->jointree = as<FromExpr>(lift_below(as_node(level->jointree), result, lifted));
    return result;
}

} // namespace mvrewrite
