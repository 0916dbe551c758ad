#include "match/whole_query.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/guard.h"
#include "expr/identity.h"
#include "expr/same.h"
#include "match/rows.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

std::optional<int64> row_count(const Node *limit) {
    auto *constant = as<Const>(limit);
    if (constant == nullptr || constant->constisnull || integer_value(constant) < 0)
        return std::nullopt;
    return integer_value(constant);
}

// The first 5 of an order are among its first 10, for some way of breaking ties, which is all that
// SQL promises. The first 5 of another order are not.
bool holds_wanted_rows(Comparer &comparer, const Query *query, const Query *view, Match &match) {
    match.offset = query->limitOffset;
    if (view->limitCount == nullptr && view->limitOffset == nullptr)
        return true;
    if (comparer.same_order_and_limit()) {
        match.offset = nullptr;
        return true;
    }
    std::optional<int64> held = row_count(view->limitCount);
    std::optional<int64> wanted = row_count(query->limitCount);
    std::optional<int64> skipped = query->limitOffset ? row_count(query->limitOffset) : 0;
    return view->limitOffset == nullptr && query->limitOption != LIMIT_OPTION_WITH_TIES && held &&
           wanted && skipped && *wanted <= *held - *skipped &&
           (query->sortClause == NIL ||
            comparer.same_keys(query->sortClause, view->sortClause, true));
}

class Outputs {
public:
    Outputs(Comparer &comparer, const Query *query, const Definition &view, int source)
        : comparer_(comparer), view_(view), source_(source),
          nullable_keys_(query->groupingSets ? group_keys(query) : NIL) {}

    Node *operator()(Node *expression) const {
        bool is_key = list_member(nullable_keys_, expression);
        for (auto *entry : each<TargetEntry>(view_.query->targetList)) {
            if (!entry->resjunk && (is_key || !is<Const>(expression)) &&
                comparer_.same_output(expression, as_node(entry->expr))) {
                return labelled_like(expression, source_column(view_, entry->resno, source_));
            }
        }
        bool of_level =
            is_key || is<Aggref>(expression) || is<GroupingFunc>(expression) ||
            is<WindowFunc>(expression) ||
            ((is<Var>(expression) || is<SubLink>(expression)) &&
             (contain_vars_of_level(expression, 0) || contain_aggs_of_level(expression, 0)));
        failed |= of_level;
        return of_level || is<SubLink>(expression) ? expression : map_children(expression, *this);
    }

    mutable bool failed = false;

private:
    Comparer &comparer_;
    const Definition &view_;
    int source_;
    List *nullable_keys_; // a grouping set nulls the whole key, not its parts
};

bool compute_outputs(Comparer &comparer, const Query *query, Match &match) {
    Outputs compute(comparer, query, *match.view, match.source);
    match.outputs = NIL;
    for (auto *entry : each<TargetEntry>(query->targetList)) {
        if (entry->resjunk &&
            !get_sortgroupref_clause_noerr(entry->ressortgroupref, query->sortClause))
            continue;
        TargetEntry *output = flat_copy(entry);
        output->expr = as_expr(compute(as_node(entry->expr)));
        output->resno = static_cast<AttrNumber>(list_length(match.outputs) + 1);
        match.outputs = lappend(match.outputs, output);
    }
    return !compute.failed && !expression_returns_set(as_node(match.outputs));
}

// A filter on columns that every window is partitioned by keeps or drops whole partitions, so it
// may come after the windows. Returns the level without such conditions, and them in `taken`.
const Query *without_partition_filter(const Query *level, List *&taken) {
    if (!level->hasWindowFuncs || level->groupingSets || level->distinctClause ||
        level->hasTargetSRFs || (is_grouped(level) && level->groupClause == NIL))
        return level;
    taken = filtered(conjuncts_of(level->jointree->quals), [&](Node *condition) {
        return !may_raise(condition) && !any_var(condition, [&](Var *var) {
            return !equal_is_identical(as_node(var)) ||
                   any_of(each<WindowClause>(level->windowClause), [&](auto *window) {
                       return !list_member(
                           get_sortgrouplist_exprs(window->partitionClause, level->targetList),
                           var);
                   });
        });
    });
    Query *rest = flat_copy(level);
    rest->jointree = makeFromExpr(
        level->jointree->fromlist,
        where_clause(list_difference_ptr(conjuncts_of(level->jointree->quals), taken)));
    return rest;
}

// The query's conditions over the view's columns, if they imply the view's.
bool narrows_partitions(Comparer &comparer, List *wanted, List *held, Match &match) {
    Outputs compute(comparer, match.level, *match.view, match.source);
    match.joins->conditions = mapped(wanted, compute);
    return !compute.failed && all_of(each(held), [&](Node *condition) {
        Node *stored = map_vars(condition, [&](Var *var) {
            const TargetEntry *output = tlist_member(as_expr(var), match.view->query->targetList);
            compute.failed |= output == nullptr || output->resjunk;
            return compute.failed ? nullptr
                                  : source_column(*match.view, output->resno, match.source);
        });
        return !compute.failed && Rows().with(match.joins->conditions).imply(stored);
    });
}

} // namespace

Match *match_whole_query(const MatchRequest &request) {
    const Query *query = request.query.query;
    const Definition &view = request.view;
    Match match{.level = query, .view = &view, .source = list_length(query->rtable) + 1};
    Comparer comparer;
    match.joins = make<Nest>(bms_make_singleton(match.source));
    auto serves = [&] {
        return holds_wanted_rows(comparer, query, view.query, match) &&
               compute_outputs(comparer, query, match);
    };
    auto serves_some_partitions = [&] {
        List *wanted = NIL;
        List *held = NIL;
        return query->hasWindowFuncs && view.block.joins != nullptr &&
               comparer.same_rows(
                   without_partition_filter(query, wanted),
                   without_partition_filter(view.query, held),
                   [&] { return serves() && narrows_partitions(comparer, wanted, held, match); });
    };
    if (!comparer.same_rows(query, view.query, serves) && !serves_some_partitions())
        return nullptr;
    match.range_table = query->rtable;
    match.replaced = bms_add_range(nullptr, 1, list_length(query->rtable));
    match.keeps_grouping = false;
    match.is_whole_query = true;
    match.techniques.add(Technique::same_query);
    if (view.settings != 0)
        add_guard(match.guards, {GuardKind::Settings, view.view, static_cast<int>(view.settings)});
    return make<Match>(match);
}

} // namespace mvrewrite
