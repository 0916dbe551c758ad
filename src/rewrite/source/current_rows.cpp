#include "rewrite/source/current_rows.h"

#include "expr/evaluate.h"
#include "pg/entry_rights.h"
#include "pg/walk.h"
#include "rewrite/source/patch.h"

namespace mvrewrite {
namespace {

// The conditions above a FROM entry, if it is reached through inner joins alone.
bool conditions_above(Node *node, int index, List *&conditions) {
    check_stack_depth();
    if (auto *reference = as<RangeTblRef>(node))
        return reference->rtindex == index;
    auto *from = as<FromExpr>(node);
    auto *join = as<JoinExpr>(node);
    bool inner = from != nullptr || join->jointype == JOIN_INNER;
    List *sides = from != nullptr                ? from->fromlist
                  : inner                        ? list_of(join->larg, join->rarg)
                  : join->jointype == JOIN_LEFT  ? list_of(join->larg)
                  : join->jointype == JOIN_RIGHT ? list_of(join->rarg)
                                                 : NIL;
    if (!any_of(each(sides), [&](Node *side) { return conditions_above(side, index, conditions); }))
        return false;
    if (inner)
        conditions = list_concat(conditions, conjuncts_of(from ? from->quals : join->quals));
    return true;
}

// What the level asks of this entry's rows alone, as varno 1.
List *filters_on(const Query *level, int index) {
    List *conditions = NIL;
    conditions_above(as_node(level->jointree), index, conditions);
    List *own = deep_copy(filtered(conditions, [&](Node *condition) {
        return !contain_volatile_functions(condition) && !any_node(condition, [&](Node *node) {
            auto *var = as<Var>(node);
            return var != nullptr ? var->varno != index || var->varlevelsup != 0
                                  : is<SubLink>(node) || is<Aggref>(node) || is<GroupingFunc>(node);
        });
    }));
    ChangeVarNodes(as_node(own), index, 1, 0);
    return own;
}

List *columns_read(const Query *level, int index, int width) {
    List *columns = NIL;
    for (int column = 1; column <= width; column++)
        if (any_var(level, [&](const Var *var) {
                return var->varno == index && (var->varattno == column || var->varattno == 0);
            }))
            columns = lappend_int(columns, column);
    return columns;
}

Query *current_rows(const PatchRequest &request) {
    Patch patch = make_patch(request);
    List *arms = patch.added;
    if (patch.kept != nullptr)
        arms = lcons(
            request.stored(patch.kept).returning(request.stored_columns()[request.columns]), arms);

    Select result;
    Source rows = result.from(union_all(arms), "parts");
    int position = 0;
    for (int column = 1; column <= request.outline.width(); column++) {
        Node *model = request.stored_columns()[column];
        add_output(result.query,
                   list_member_int(request.columns, column) ? labelled_like(model, rows[++position])
                                                            : null_like(model),
                   strVal(nth(request.view->eref->colnames, column - 1)));
    }
    for (Node *filter : each(request.filters))
        if (!may_raise(filter))
            result.where(map_vars(filter, [&](const Var *var) {
                return as_node(nth<TargetEntry>(result.query->targetList, var->varattno - 1)->expr);
            }));
    return with_shared(patch.shared, result.query);
}

} // namespace

void read_current_rows(Query *statement, Oid view, const Node *repair) {
    const Outline &outline = outline_of(view);
    for_each_level(statement, [&](Query *level) {
        for (int index = 1; index <= list_length(level->rtable); index++) {
            RangeTblEntry *scan = rte_at(level, index);
            if (scan->relid != view || !is_added_view(scan))
                continue;
            PatchRequest request{scan, outline, repair_from_node(repair),
                                 columns_read(level, index, outline.width()),
                                 filters_on(level, index)};
            RangeTblEntry *current = subquery_rte(current_rows(request), scan->eref->aliasname);
            // The query's conditions must not meet outdated rows, for which they might raise an
            // error. Those that cannot were copied inside, and the planner adds leakproof ones.
            current->security_barrier = true;
            lfirst(list_nth_cell(level->rtable, index - 1)) = current;
        }
    });
}

} // namespace mvrewrite
