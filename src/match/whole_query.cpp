#include "match/whole_query.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/guard.h"
#include "expr/same.h"
#include "pg/walk.h"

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
                Var *column = flat_copy(nth<Var>(view_.columns, entry->resno - 1));
                column->varno = source_;
                column->varnosyn = source_;
                return labelled_like(expression, as_node(column));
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

} // namespace

Match *match_whole_query(const MatchRequest &request) {
    const Query *query = request.query.query;
    const Definition &view = request.view;
    Match match{.level = query, .view = &view, .source = list_length(query->rtable) + 1};
    Comparer comparer;
    if (!comparer.same_rows(query, view.query, [&] {
            return holds_wanted_rows(comparer, query, view.query, match) &&
                   compute_outputs(comparer, query, match);
        }))
        return nullptr;
    match.joins = make<Nest>(bms_make_singleton(match.source));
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
