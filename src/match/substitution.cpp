#include "match/substitution.h"

#include "block/determined.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/fold.h"
#include "match/error_guard.h"
#include "match/fetch_by_key.h"
#include "match/grouping_sets.h"
#include "match/outputs.h"
#include "match/remainder.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

using Grain = Totals::Grain;

// The planner computes a call of constants, even in a branch that no row takes.
bool fails_when_planned(Node *node) {
    auto stays = [](Node *part) {
        return is<CaseTestExpr>(part) || !can_evaluate_node(part, true);
    };
    return (is<FuncExpr>(node) || is<OpExpr>(node) || is<CoerceViaIO>(node)) &&
           !any_at_level(node, stays) && try_evaluate(node) == nullptr;
}

// One attempt, with one grouping of the view and one choice of tables to join back.
class Substitution {
public:
    Substitution(const Alignment &alignment, const ViewGrouping &grouping, const Bitmapset *fetched,
                 const Filters &filters, const Assumptions &assumed, Mismatch &mismatch)
        : it_(alignment), query_(alignment.request.query), view_(alignment.request.view.block),
          grouping_(grouping), fetched_(fetched), filters_(filters), assumed_(assumed),
          mismatch_(mismatch),
          columns_(alignment, grouping.keys, fetched, assumed_), scope_{&alignment.rows.classes(),
                                                                        alignment.is_padded()},
          match_{
              .level = query_.query, .view = &alignment.request.view, .source = alignment.source} {}

    Match *run() {
        mismatch_ = {Obstacle::MissingAggregate, NIL, view_.grouped ? " and GROUP BY" : nullptr};
        bool complete = compensate(it_, columns_, assumed_, filters_, mismatch_);
        complete &= rewrite_joins();
        complete &= view_.grouped ? from_groups() : from_rows();
        if (!complete || !fetch_by_keys() || has_failing_constant())
            return nullptr;
        return finish();
    }

private:
    bool fail(Obstacle obstacle, List *subjects) {
        mismatch_ = {obstacle, subjects};
        return false;
    }

    bool has_remainder() const { return filters_.uncovered != NIL || filters_.edges != NIL; }

    // A column that the filter pins to 0, or a count of no rows, may have left 10 / 0 behind.
    bool has_failing_constant() {
        if (!it_.rows.classes().has_constants() && !filters_.classes.has_constants() &&
            !assumed_.techniques.has(Technique::split_aggregate))
            return false;
        if (!any_node(fold(as_node(list_of(match_.expressions(), filters_.residual))),
                      fails_when_planned))
            return false;
        mismatch_ = {Obstacle::UnsupportedQuery, NIL,
                     "an expression that fails for its filter's constant"};
        return true;
    }

    // The conditions outside the source's own nest, and lateral references.
    bool rewrite_joins() {
        bool complete = true;
        auto compute = [&](Node *expression) {
            if (Node *computed = columns_.compute(expression, scope_))
                return computed;
            complete = false;
            columns_.blame(expression, scope_, mismatch_);
            return expression;
        };
        match_.joins = copy_nest(it_.joins);
        home_ = nest_with(match_.joins, it_.source);
        home_->conditions = NIL;
        for_each_condition_list(
            match_.joins, [&](List *&conditions) { conditions = mapped(conditions, compute); });

        match_.range_table = list_copy(query_.query->rtable);
        for (int table : members(it_.other_tables())) {
            if (!rte_at(query_.query, table)->lateral)
                continue;
            Query *holder = empty_select();
            holder->rtable = list_of(rte_at(query_.query, table));
            change_vars(holder, [&](Var *var) { return compute(as_node(var)); });
            lfirst(list_nth_cell(match_.range_table, table - 1)) = first(holder->rtable);
        }
        return complete;
    }

    bool from_rows() {
        assumed_.techniques.add(Technique::aggregate_rows, query_.grouped);
        return compute_outputs(it_, columns_, scope_, nullptr, Grain::Many, match_, mismatch_);
    }

    // Is each group of the query a single row of the view, joined to a single row of each other
    // table?
    bool groups_are_the_views() {
        if (!query_.grouped || query_.query->groupingSets != NIL || it_.is_padded() ||
            has_remainder())
            return false;
        Determined by_keys(it_.range_table, query_.keys);
        // The query's filter and keys tell values apart as today's settings do, not the refresh's.
        auto has = [&](Node *key) {
            return (by_keys.has(key) && columns_.use(key)) ||
                   any_of(columns_.time_keys(), [&](const KeyColumn &column) {
                       return equal(column.definition, key) &&
                              columns_.time().determines(query_.keys, column, assumed_.guards);
                   });
        };
        Bitmapset *others = it_.other_tables();
        if (bms_is_empty(others) && all_of(each(grouping_.keys), [&](Node *key) {
                return list_member(query_.keys, key) && columns_.use(key);
            }))
            return true;
        by_keys.follow(it_.whole, it_.rows.facts());
        if (!bms_is_subset(tables_in(grouping_.keys), it_.mapped)) {
            Facts facts = it_.rows.facts();
            add_facts(facts, it_.stored_joins, it_.range_table);
            by_keys.follow(it_.stored_joins, facts);
        }
        return by_keys.has_tables(others) && all_of(each(grouping_.keys), has);
    }

    // Does the query's HAVING imply the view's, given that their groups are the same? A total
    // exists without any row, so what holds of the rows says nothing about it.
    bool has_wanted_groups() {
        bool is_total = query_.keys == NIL;
        Rows groups = (is_total ? Rows() : it_.rows).with(conjuncts_of(query_.query->havingQual));
        return columns_.use(it_.view_having) &&
               !(is_total && (grouping_.keys || filters_.has_row_filter)) &&
               all_of(each(conjuncts_of(it_.view_having)), [&](Node *condition) {
                   return implied_or_guarded(groups, condition, assumed_);
               });
    }

    bool from_groups() {
        Assumptions before = assumed_;
        assumed_.guards = list_copy(assumed_.guards);
        bool one_each = groups_are_the_views();
        if (!one_each)
            assumed_ = before;
        if (it_.view_having != nullptr && !(one_each && has_wanted_groups()))
            return fail(Obstacle::ViewHaving, list_of(it_.view_having));
        assumed_.techniques.add(Technique::view_having, it_.view_having != nullptr);
        Totals totals(it_, columns_, scope_, assumed_);
        // Without GROUP BY there is a row even where the view has none, and the other way round.
        bool same_rows =
            one_each &&
            (query_.keys == NIL ? grouping_.keys == NIL && !filters_.has_row_filter : true);
        Mismatch earlier = mismatch_;
        earlier.subjects = list_copy(earlier.subjects);
        if (same_rows &&
            compute_outputs(it_, columns_, scope_, &totals, Grain::One, match_, mismatch_)) {
            match_.keeps_grouping = false;
        } else {
            if (it_.view_having != nullptr && query_.keys == NIL)
                return false;
            // What the view lacks for the very same groups is the better advice.
            if (!compute_outputs(it_, columns_, scope_, &totals,
                                 one_each ? Grain::AtMostOne : Grain::Many, match_,
                                 same_rows ? earlier : mismatch_))
                return false;
        }
        assumed_.techniques.add(match_.keeps_grouping ? Technique::roll_up
                                                      : Technique::same_grouping);
        return grouping_.keys != NIL || skip_empty_total(totals);
    }

    // A view without keys has its one row even if no table row is behind it.
    bool skip_empty_total(Totals &totals) {
        if (!totals.assumes_rows() && query_.grouped && query_.query->groupClause == NIL &&
            bms_is_empty(it_.other_tables()))
            return true;
        Node *rows = totals.row_count();
        if (rows == nullptr)
            return fail(Obstacle::MissingAggregate, list_of(aggregate(F_COUNT_, nullptr)));
        if (!match_.keeps_grouping && query_.keys == NIL) {
            if (it_.view_having != nullptr)
                return fail(Obstacle::ViewHaving, list_of(it_.view_having));
            match_.keeps_grouping = true;
            if (!compute_outputs(it_, columns_, scope_, &totals, Grain::AtMostOne, match_,
                                 mismatch_))
                return false;
        }
        filters_.whole_buckets = lappend(filters_.whole_buckets,
                                         comparison(BTGreaterStrategyNumber, rows, int8_const(0)));
        return true;
    }

    bool fetch_by_keys() {
        for (int table : members(fetched_)) {
            List *lookup = key_lookup(it_, grouping_.keys, filters_.classes, table);
            if (lookup == NIL)
                return false;
            if (bms_is_member(table, it_.replaced->tables)) {
                home_->tables = bms_add_member(home_->tables, table);
                home_->conditions = list_concat(home_->conditions, lookup);
            } else {
                home_->padded =
                    lcons(make<Nest>(bms_make_singleton(table), NIL, NIL, lookup), home_->padded);
            }
            for (Node *equality : each(lookup)) // NULL for a padded row
                lookups_ = lappend(lookups_, boolean_test(IS_NOT_FALSE, equality));
            assumed_.techniques.add(Technique::fetch_by_key);
        }
        return true;
    }

    // Do the query's conditions shield each other on the view's scan as they do on the table's? Not
    // if they prune partitions; and without GROUP BY the planner can make a join of a condition on
    // an outer level.
    bool is_like_table_scan() const {
        int table = 0;
        return !filters_.is_reordered && bms_get_singleton_member(it_.mapped, &table) &&
               rte_at(query_.query, table)->relkind != RELKIND_PARTITIONED_TABLE &&
               (match_.keeps_grouping || !contain_vars_of_level(as_node(filters_.residual), 1));
    }

    // A fetched table also has rows that the view filtered out.
    List *guarded_residual(const List *selection) const {
        if (selection == NIL && lookups_ == NIL && is_like_table_scan())
            return filters_.residual;
        return guarded_within(bms_add_member(bms_copy(fetched_), it_.source), filters_.residual,
                              lookups_ != NIL ? lookups_ : selection);
    }

    bool place_conditions() {
        List *on_source = list_concat(list_concat_copy(it_.witnesses, grouping_.selector),
                                      filters_.whole_buckets);
        for (Node *condition : each(guarded_residual(on_source))) {
            bool own = bms_is_subset(tables_in(condition), bms_make_singleton(it_.source));
            List *&place = own ? on_source : home_->conditions;
            place = lappend(place, condition);
        }
        for (int table : members(fetched_))
            home_->conditions = list_concat(
                filter_for_fetched(it_, table, all_conditions(match_.joins)), home_->conditions);
        if (has_remainder()) {
            match_.view_filter = on_source;
            return add_remainders(it_, filters_, grouping_.keys, assumed_, match_) ||
                   fail(Obstacle::ViewFilter,
                        filters_.uncovered ? filters_.uncovered : filters_.bounds);
        }
        home_->conditions = list_concat(on_source, home_->conditions);
        if (!match_.keeps_grouping) { // HAVING sees only the groups that WHERE has left
            List *having = in_tested_order(conjuncts_of(std::exchange(match_.having, nullptr)));
            home_->conditions = list_concat(home_->conditions, guarded(having, home_->conditions));
        }
        return true;
    }

    Match *finish() {
        match_.techniques = assumed_.techniques;
        match_.techniques.add(Technique::grouping_set, view_.query->groupingSets != NIL);
        if (!place_conditions())
            return nullptr;
        match_.offset = query_.query->limitOffset;
        match_.replaced =
            filters_.uncovered ? nullptr : bms_difference(query_.tables, all_tables(match_.joins));
        match_.guards = assumed_.guards;
        if (assumed_.settings != 0)
            add_guard(match_.guards, {GuardKind::Settings, match_.view->view,
                                      static_cast<int>(assumed_.settings)});
        return make<Match>(match_);
    }

    const Alignment &it_;
    const Block &query_;
    const Block &view_;
    const ViewGrouping &grouping_;
    const Bitmapset *fetched_;
    Filters filters_;
    Assumptions assumed_;
    Mismatch &mismatch_;
    ViewColumns columns_;
    Scope scope_;
    Match match_;
    Nest *home_ = nullptr; // in match_.joins
    List *lookups_ = NIL;  // hold where a fetched table's row is the one behind the view's
};

// Without its filter the view would still have to join, and to show what the query filters by.
Mismatch filter_in_the_way(const Alignment &alignment, List *uncovered) {
    if (List *joins = filtered(uncovered, is_join_equality))
        return {Obstacle::JoinsDiffer, NIL,
                alignment.table_name(bms_prev_member(tables_in(joins), -1))};
    bool lacks_column = any_var(uncovered, [&](Var *column) {
        auto is_it = [&](Node *other) { return same(column, other); };
        return any_at_level(alignment.home->conditions, is_it) &&
               !any_of(alignment.columns,
                       [&](const ViewColumn &stored) { return is_it(stored.definition); });
    });
    return {Obstacle::ViewFilter, uncovered,
            lacks_column ? ", and give it the columns that the query filters by" : nullptr};
}

} // namespace

Match *substitute(const Alignment &alignment, Mismatch &mismatch, Bitmapset *&blamed) {
    const MatchRequest &request = alignment.request;
    if (request.view.block.grouped && !request.query.grouped && !ignores_repeats(request)) {
        mismatch = {Obstacle::NeedsRows};
        return nullptr;
    }
    Assumptions assumed{alignment.guards, 0, alignment.techniques};
    Filters filters;
    if (!check_view_filter(alignment, assumed, filters, mismatch))
        return nullptr;
    if (filters.uncovered != NIL && !remainder_can_cover(alignment, filters)) {
        mismatch = filter_in_the_way(alignment, filters.uncovered);
        return nullptr;
    }
    mismatch = {Obstacle::GroupingSets};
    for (const ViewGrouping &grouping : groupings_of(alignment)) {
        auto attempt = [&](const Bitmapset *fetched, Mismatch &miss) {
            Assumptions own{list_copy(assumed.guards), assumed.settings, assumed.techniques};
            return Substitution(alignment, grouping, fetched, filters, own, miss).run();
        };
        if (Match *match = attempt(nullptr, mismatch))
            return match;
        if (filters.uncovered != NIL && mismatch.obstacle == Obstacle::NoRollUp)
            mismatch = filter_in_the_way(alignment, filters.uncovered);
        blamed = mismatch.obstacle >= Obstacle::InexactKey
                     ? bms_int_members(tables_in(mismatch.subjects), alignment.mapped)
                     : nullptr;
        Mismatch ignored;
        if (Match *match = filters.uncovered == NIL && is_worth_fetching(alignment, blamed)
                               ? attempt(blamed, ignored)
                               : nullptr)
            return match;
    }
    return nullptr;
}

} // namespace mvrewrite
