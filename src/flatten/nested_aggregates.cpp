#include "flatten/nested_aggregates.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/comparison.h"
#include "flatten/levels.h"
#include "flatten/rules.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

// Turns expressions over the subquery's groups into expressions over its ungrouped rows.
class Ungrouper {
public:
    Ungrouper(const Query *level, int source)
        : has_keys_(level->groupClause != NIL), source_(source),
          groups_(rte_at(level, source)->subquery), rows_(flat_copy(groups_)) {
        rows_->hasAggs = false;
        rows_->targetList = rows_->groupClause = NIL;
    }

    Node *operator()(Node *node) {
        if (auto *call = as<Aggref>(node)) {
            if (Node *whole = merged(call))
                return labelled_like(node, whole);
            failed_ |= call->aggdistinct == NIL && aggregate_kind(call) != AggregateKind::Extreme;
        }
        if (!is<Var>(node))
            return map_children(node, [&](Node *child) { return (*this)(child); });
        // The planner would carry a constant into a 1 / x that no row reaches.
        Node *key = definition(node);
        failed_ |= contain_aggs_of_level(key, 0) || !contain_var_clause(key);
        return column_for(key);
    }

    bool failed() const { return failed_; }
    Query *rows() const { return rows_; }

private:
    Node *definition(const Node *column) const {
        return as_node(nth<TargetEntry>(groups_->targetList, as<Var>(column)->varattno - 1)->expr);
    }

    Node *column_for(Node *value) {
        TargetEntry *known = tlist_member(as_expr(value), rows_->targetList);
        return as_node(makeVarFromTargetEntry(source_, known ? known : add_output(rows_, value)));
    }

    Node *merged(const Aggref *outer) {
        Node *argument = aggregate_argument(outer);
        auto *inner = is<Var>(argument) ? as<Aggref>(definition(argument)) : nullptr;
        if (inner == nullptr || outer->aggfilter != nullptr || !rolls_up(inner, outer))
            return nullptr;
        Node *whole = map_vars(inner, [&](Var *column) { return column_for(as_node(column)); });
        // The sum of no counts is NULL.
        if (aggregate_kind(inner) == AggregateKind::Count && !has_keys_)
            whole = case_when(comparison(BTGreaterStrategyNumber, whole, int8_const(0)), whole);
        return cast_to(outer->aggtype, deep_copy(whole));
    }

    bool rolls_up(const Aggref *inner, const Aggref *outer) const {
        AggregateKind kind = aggregate_kind(inner);
        if (kind == AggregateKind::Extreme)
            return inner->aggfnoid == outer->aggfnoid && inner->inputcollid == outer->inputcollid;
        bool is_exact = inner->aggtype != FLOAT4OID && inner->aggtype != FLOAT8OID;
        bool counts_all = inner->aggstar && inner->aggfilter == nullptr;
        return aggregate_kind(outer) == AggregateKind::Sum && outer->aggdistinct == NIL &&
               outer->aggorder == NIL && inner->aggdistinct == NIL &&
               (kind == AggregateKind::Sum
                    ? is_exact
                    : kind == AggregateKind::Count && (has_keys_ || counts_all));
    }

    bool has_keys_;
    int source_;
    const Query *groups_;
    Query *rows_;
    bool failed_ = false;
};

} // namespace

bool aggregates_groups(const Query *level) {
    const Query *groups = aggregated_subquery(level);
    return groups != nullptr && groups->havingQual == nullptr && has_exact_groups(groups) &&
           !checkExprHasSubLink(as_node(groups->targetList));
}

bool merge_aggregates(Query *level) {
    int source = first<RangeTblRef>(level->jointree->fromlist)->rtindex;
    Ungrouper ungroup(level, source);
    Node *outputs = ungroup(as_node(level->targetList));
    Node *having = level->havingQual ? ungroup(level->havingQual) : nullptr;
    Node *joins = ungroup(as_node(level->jointree));
    if (ungroup.failed())
        return false;
    lfirst(list_nth_cell(level->rtable, source - 1)) = subquery_rte(ungroup.rows(), "rows");
    level->targetList = as<List>(outputs);
    level->havingQual = having;
    level->jointree = as<FromExpr>(joins);
    *level = *deep_copy(level);
    // Not column knowledge, which depends on what the level's readers do with its outputs.
    Draft draft{.query = level, .may_assume = false};
    pull_up_subqueries(draft);
    canonicalise(draft);
    return true;
}

} // namespace mvrewrite
