#include "rewrite/source/current_rows.h"

#include "expr/evaluate.h"
#include "expr/failure.h"
#include "flatten/levels.h"
#include "pg/entry_rights.h"
#include "pg/walk.h"
#include "readiness/standing.h"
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

void for_each_scan(Query *statement, Oid view,
                   FunctionRef<void(Query *level, int index, PatchRequest &)> visit) {
    const Outline &outline = outline_of(view);
    for_each_level(statement, [&](Query *level) {
        for (int index = 1; index <= list_length(level->rtable); index++) {
            RangeTblEntry *scan = rte_at(level, index);
            if (scan->relid != view || !is_added_view(scan))
                continue;
            PatchRequest request{scan, outline, Repair{},
                                 columns_read(level, index, outline.width()),
                                 filters_on(level, index)};
            visit(level, index, request);
        }
    });
}

// Does the level use every row that the repair's own filters let through?
bool wants_every_row(const Query *level, const PatchRequest &request) {
    const Outline &outline = request.outline;
    List *keys = NIL;
    for (int column : each_int(request.columns))
        if (!is_grouped(outline.query) || outline.is_group_key(outline.definition(column)))
            keys = lappend_int(keys, column);
    const List *sources = level->jointree->fromlist;
    return list_length(sources) == 1 && is<RangeTblRef>(first(sources)) &&
           level->havingQual == nullptr &&
           list_length(request.filters_by(keys)) ==
               list_length(conjuncts_of(level->jointree->quals));
}

// Could the repair fail on a row on which the statement would not? It computes the view's filters
// and keys whether the statement has them or not.
bool may_add_error(const PatchRequest &request, bool statement_sees_every_row) {
    const Query *definition = request.outline.query;
    List *computed = lappend(join_tree_conditions(definition), definition->havingQual);
    List *keys = NIL;
    for (auto *output : each<TargetEntry>(definition->targetList)) {
        bool wanted = list_member_int(request.columns, output->resno);
        if (wanted && statement_sees_every_row)
            continue;
        if (request.outline.is_group_key(as_node(output->expr)))
            keys = lappend(keys, output->expr);
        else if (wanted || output->ressortgroupref != 0)
            computed = lappend(computed, output->expr);
    }
    // To refuse overflow in the others too would be to give up sum(a * b) under every join.
    return worst_failure(as_node(keys)) != Failure::Never ||
           worst_failure(as_node(computed)) == Failure::Everyday;
}

} // namespace

void read_current_rows(Query *statement, Oid view, const Node *repair) {
    for_each_scan(statement, view, [&](Query *level, int index, PatchRequest &request) {
        request.repair = repair_from_node(repair);
        RangeTblEntry *current = subquery_rte(current_rows(request), request.view->eref->aliasname);
        // The query's conditions must not meet outdated rows, for which they might raise an error.
        // Those that cannot were copied inside, and the planner adds leakproof ones.
        current->security_barrier = true;
        lfirst(list_nth_cell(level->rtable, index - 1)) = current;
    });
}

Reason why_repair_could_fail(Query *statement, Oid view) {
    bool could_fail = false;
    for_each_scan(statement, view, [&](Query *level, int, PatchRequest &request) {
        could_fail |= may_add_error(request, level == statement && wants_every_row(level, request));
    });
    return could_fail ? repair_could_fail(view) : Reason{};
}

Reason repair_could_fail(Oid view) {
    return {"stale", "the view's own expressions could fail on a changed row",
            refresh_command(view)};
}

} // namespace mvrewrite
