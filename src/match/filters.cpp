#include "match/filters.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/fold.h"
#include "match/error_guard.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool has_parameter(const void *tree) {
    return any_at_level(tree, [](Node *node) { return is<Param>(node); });
}

bool can_be_judged_at_start(const Node *condition) {
    return !any_at_level(condition, [](Node *node) {
        return is<SubLink>(node) || (is<Var>(node) && as<Var>(node)->varlevelsup > 0);
    }) && !any_at_level(condition, [](Node *node) {
        return is<FuncExpr>(node) && !contain_var_clause(node) && !contain_aggs_of_level(node, 0) &&
               !is_known_at_start(node);
    });
}

// A condition of the query that rows of the view might not pass.
struct Pending {
    Node *condition;
    Node *computed; // from the view's columns, or null
};

SmallVector<Pending, 8> pending_conditions(const Alignment &alignment, const ViewColumns &columns,
                                           const Filters &filters) {
    Rows held = Rows().with(alignment.view_joins, alignment.range_table);
    SmallVector<Pending, 8> pending;
    for (Node *condition : each(in_tested_order(alignment.home->conditions))) {
        if (any_of(each(held.conditions()), [&](Node *own) { return same(own, condition); }))
            continue;
        Node *computed = columns.compute(condition, {&filters.classes, false, true});
        // A proof costs more than it saves where the view has no filter that could bear on it.
        // A remainder applies only the conditions that are about its own tables.
        bool may_follow =
            alignment.reads_mapped(condition) &&
            (filters.uncovered == NIL || bms_is_subset(tables_in(condition), alignment.mapped)) &&
            (computed == nullptr || is_join_equality(condition) || is<NullTest>(condition));
        if (!may_follow || !held.imply(condition))
            pending.push_back({condition, computed});
    }
    return pending;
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
        assumed.settings |= request.view.folded_settings;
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
    SmallVector<Pending, 8> pending = pending_conditions(alignment, columns, filters);
    filters.has_row_filter = !pending.empty();
    assumed.techniques.add(Technique::residual_filter, filters.has_row_filter);

    List *stuck = NIL;
    for (auto [condition, computed] : pending)
        stuck = computed == nullptr ? lappend(stuck, condition) : stuck;
    if (std::optional<TimeSplit> split =
            stuck ? columns.time().split(stuck, assumed.guards) : std::nullopt) {
        filters.bounds = split->bounds;
        filters.whole_buckets = split->whole;
        filters.edges = split->edges;
        assumed.techniques.add(split->edges ? Technique::ragged_edges : Technique::time_bucket);
    }

    Scope scope{&filters.classes};
    bool complete = true;
    for (auto [condition, computed] : pending) {
        if (list_member_ptr(filters.bounds, condition))
            continue;
        computed = computed != nullptr ? computed : columns.compute(condition, scope);
        if (computed == nullptr) {
            columns.blame(condition, scope, mismatch);
            complete = false;
            continue;
        }
        filters.residual = lappend(filters.residual, computed);
        filters.is_reordered |= pending.size() > 1 && !keeps_its_turn(condition, computed);
    }
    return complete;
}

} // namespace mvrewrite
