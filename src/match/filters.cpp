#include "match/filters.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/fold.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool has_parameter(const void *tree) {
    return any_at_level(tree, [](Node *node) { return is<Param>(node); });
}

// It can fail only for a malformed pattern, and may want an index.
bool is_pattern_test(const Node *condition) {
    auto *like = as<OpExpr>(condition);
    return like != nullptr && like->opfuncid == F_TEXTLIKE && is<Const>(second(like->args)) &&
           !may_raise(first(like->args));
}

// A sublink stays bare, so that the planner can make a join of it as it does in the base plan.
bool needs_guard(const Node *condition) {
    const Node *positive =
        is_notclause(condition) ? first(as<BoolExpr>(condition)->args) : condition;
    return may_raise_by_row(condition) && !is_pattern_test(condition) && !is<SubLink>(positive);
}

bool can_be_judged_at_start(const Node *condition) {
    return !any_at_level(condition, [](Node *node) {
        return is<SubLink>(node) || (is<Var>(node) && as<Var>(node)->varlevelsup > 0);
    }) && !any_at_level(condition, [](Node *node) {
        return is<FuncExpr>(node) && !contain_var_clause(node) && !contain_aggs_of_level(node, 0) &&
               !is_known_at_start(node);
    });
}

} // namespace

bool implied_or_guarded(const Rows &rows, Node *goal, Assumptions &assumed) {
    if (rows.imply(goal))
        return true;
    List *premises = filtered(rows.conditions(), can_be_judged_at_start);
    List *columns = pull_vars_of_level(goal, 0);
    List *undecided = filtered(premises, [&](Node *premise) {
        return any_var(premise,
                       [&](Var *var) {
                           return any_of(each(columns), [&](Node *column) {
                               return same(var, column, &rows.classes());
                           });
                       }) &&
               (has_parameter(premise) || contain_mutable_functions(premise) ||
                contain_mutable_functions(goal));
    });
    if (undecided == NIL || !can_be_judged_at_start(goal))
        return false;
    // Without parameters, today's values tell whether the guard is worth having.
    if (!has_parameter(undecided) && !implies_for_execution(premises, goal, nullptr))
        return false;
    add_guard(assumed.guards,
              {.kind = GuardKind::Implication, .detail = as_node(list_of(premises, goal))});
    assumed.techniques.add(Technique::parameter_guard);
    return true;
}

bool check_view_filter(const Alignment &alignment, Assumptions &assumed, Filters &filters,
                       Mismatch &mismatch) {
    const MatchRequest &request = alignment.request;
    if (request.view.settings != 0) {
        // A subquery in FROM decides the view's rows as much as its conditions do.
        List *sources = filtered<RangeTblEntry>(
            request.view.query->rtable, [](auto *rte) { return rte->rtekind != RTE_RELATION; });
        bool opaque = any_of(each<RangeTblEntry>(sources),
                             [](auto *rte) { return rte->rtekind != RTE_RESULT; });
        assumed.settings |= opaque ? request.view.settings
                                   : settings_read_by(all_conditions(alignment.stored_joins));
        if ((assumed.settings & request.changed_settings) != 0) {
            mismatch = {Obstacle::Setting, NIL, request.changed_name};
            return false;
        }
    }

    for (Node *condition : each(alignment.view_joins->conditions)) {
        List *&list = implied_or_guarded(alignment.rows, condition, assumed) ? filters.covered
                                                                             : filters.uncovered;
        list = lappend(list, condition);
    }
    filters.classes = Equivalences(filters.covered);
    return true;
}

bool compensate(const Alignment &alignment, const ViewColumns &columns, Assumptions &assumed,
                Filters &filters, Mismatch &mismatch) {
    Rows held = Rows().with(alignment.view_joins, alignment.range_table);
    Scope scope{&filters.classes, false, true};
    List *stuck = NIL;
    // The base plan tests a table's own conditions before those that join it to another.
    List *risky_scans = NIL;
    List *risky_joins = NIL;

    for (Node *condition : each(alignment.home->conditions)) {
        bool is_views_own =
            any_of(each(held.conditions()), [&](Node *own) { return same(own, condition); });
        if (is_views_own)
            continue;
        Node *computed = columns.compute(condition, scope);
        // A proof costs more than it saves where the view has no filter that could bear on it.
        // A remainder applies only the conditions that are about its own tables.
        bool may_follow =
            alignment.reads_mapped(condition) &&
            (filters.uncovered == NIL || bms_is_subset(tables_in(condition), alignment.mapped)) &&
            (computed == nullptr || is_join_equality(condition) || is<NullTest>(condition));
        if (may_follow && held.imply(condition))
            continue;
        filters.has_row_filter = true;
        if (computed == nullptr) {
            stuck = lappend(stuck, condition);
        } else if (bms_num_members(alignment.mapped) > 1 && needs_guard(computed) &&
                   bms_is_subset(tables_in(condition), alignment.mapped)) {
            // Another table's filter may have kept rows from it.
            List *&risky = bms_num_members(tables_in(condition)) > 1 ? risky_joins : risky_scans;
            risky = lappend(risky, computed);
        } else {
            filters.residual = lappend(filters.residual, computed);
        }
    }
    if (std::optional<TimeSplit> split =
            stuck ? columns.time().split(stuck, assumed.guards) : std::nullopt) {
        stuck = list_difference_ptr(stuck, split->bounds);
        filters.bounds = split->bounds;
        filters.whole_buckets = split->whole;
        filters.edges = split->edges;
        assumed.techniques.add(split->edges ? Technique::ragged_edges : Technique::time_bucket);
    }
    scope.is_filter = false;
    bool complete = true;
    for (Node *condition : each(stuck)) {
        Node *computed = columns.compute(condition, scope);
        if (computed != nullptr)
            filters.residual = lappend(filters.residual, computed);
        else
            columns.blame(condition, scope, mismatch);
        complete &= computed != nullptr;
    }
    if (risky_scans != NIL || risky_joins != NIL) {
        List *own = filtered(filters.residual, [&](Node *condition) {
            return bms_is_subset(tables_in(condition), bms_make_singleton(alignment.source));
        });
        filters.residual = list_concat(
            list_difference_ptr(filters.residual, own),
            with_guarded_evaluation(with_guarded_evaluation(own, risky_scans), risky_joins));
    }
    assumed.techniques.add(Technique::residual_filter, filters.has_row_filter);
    return complete;
}

List *guarded_by(List *conditions, const Bitmapset *tables, const List *selection) {
    List *own = filtered(
        conditions, [&](Node *condition) { return bms_is_subset(tables_in(condition), tables); });
    List *risky = filtered(own, needs_guard);
    if (risky == NIL)
        return conditions;
    List *guards = filtered(own, [](Node *condition) {
        return !may_raise_by_row(condition) || is_pattern_test(condition);
    });
    guards = list_concat_copy(selection, guards);
    return lappend(list_difference_ptr(conditions, risky),
                   case_when(all_true(guards), all_true(risky), bool_const(false)));
}

List *with_guarded_evaluation(List *conditions, const List *risky) {
    List *raising = filtered(risky, [](Node *condition) { return may_raise_by_row(condition); });
    if (conditions == NIL || raising == NIL)
        return list_concat_copy(conditions, risky);
    // Inside CASE the planner no longer puts the cheap tests first, so the harmless ones guard too.
    List *guards = list_concat_copy(conditions, list_difference_ptr(risky, raising));
    return lappend(list_copy(guards),
                   case_when(all_true(guards), all_true(raising), bool_const(false)));
}

} // namespace mvrewrite
