#include "match/outputs.h"

#include "block/determined.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "pg/walk.h"

extern "C" {
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

// Above GROUP BY an expression has to stay made of the keys: with GROUP BY a, a + 1 cannot become
// the view's column that stores it. So keys and aggregates are replaced, and nothing larger.
class AboveGrouping {
public:
    AboveGrouping(const Alignment &alignment, const ViewColumns &columns, const Scope &scope,
                  Totals *totals, Totals::Grain grain, Match &match, Mismatch &mismatch)
        : alignment_(alignment), query_(alignment.request.query), columns_(columns), scope_(scope),
          totals_(totals), grain_(grain), match_(match), mismatch_(mismatch) {
        for (Node *key : each(query_.keys)) {
            Node *computed = columns.compute_equal(key, scope);
            // Grouping sets tell their keys apart by their looks, and before 18 never know a
            // subquery.
            if (computed && has_grouping_sets() &&
                (list_member(keys_, computed) || checkExprHasSubLink(key) ||
                 (!contain_var_clause(computed) && !equal(key, computed))))
                refuse_grouping_sets();
            keys_ = lappend(keys_, computed != nullptr ? computed : lacking_key(key));
        }
    }

    Node *operator()(Node *node) {
        for (int i = 0; i < list_length(keys_); i++)
            if (equal(node, nth(query_.keys, i)))
                return nth(keys_, i);
        if (auto *call = as<Aggref>(node); call != nullptr && call->agglevelsup == 0)
            return aggregate(call, false);
        if (totals_ != nullptr && grain_ == Totals::Grain::One && !is<List>(node) &&
            !is<Const>(node))
            if (Node *column = columns_.stored_total(node, scope_))
                return column;
        if (auto *var = as<Var>(node))
            return dependent_column(var);
        if (is<Query>(node))
            return subquery(node);
        failed |= is<GroupingFunc>(node) && grain_ == Totals::Grain::One;

        auto *first_known = as<CoalesceExpr>(node);
        auto *sum = first_known ? as<Aggref>(first(first_known->args)) : nullptr;
        Node *result = map_children(node, [&](Node *child) {
            if (sum && sum->agglevelsup == 0 && list_length(first_known->args) == 2 &&
                is_zero(second(first_known->args)))
                return as_node(list_of(aggregate(sum, true), second(first_known->args)));
            return (*this)(child);
        });
        if (has_grouping_sets() && list_member(keys_, result))
            refuse_grouping_sets();
        return result;
    }

    bool failed = false;

private:
    bool has_grouping_sets() const { return query_.query->groupingSets != NIL; }

    void refuse_grouping_sets() {
        failed = true;
        mismatch_.obstacle = Obstacle::GroupingSets;
    }

    Node *lacking(Node *expression) {
        failed = true;
        columns_.blame(expression, scope_, mismatch_);
        return expression;
    }

    // A view by date_trunc('day', at) is far smaller than one by `at`.
    Node *lacking_key(Node *key) {
        if (!bms_is_subset(tables_in(key), alignment_.mapped) ||
            find_unrepeatable(key) != nullptr ||
            any_node(key, [](Node *node) { return is<Param>(node); }))
            return lacking(key);
        List *others = list_copy(mismatch_.subjects);
        lacking(key);
        if (mismatch_.obstacle == Obstacle::MissingColumn)
            mismatch_.subjects = list_append_unique(others, key);
        return key;
    }

    Node *aggregate(Aggref *call, bool null_as_zero) {
        if (totals_ == nullptr) {
            Node *computed = columns_.compute(as_node(call), scope_);
            return computed != nullptr ? computed : lacking(as_node(call));
        }
        if (Node *derived = totals_->derive(call, grain_, null_as_zero))
            return derived;
        failed = true;
        totals_->blame(call, mismatch_);
        return as_node(call);
    }

    // A column outside the keys and aggregates: GROUP BY has its table's primary key, or folding
    // has taken apart a key that reads it. Any row of the group will do for its value.
    Node *dependent_column(Var *var) {
        Node *computed = columns_.compute(as_node(var), scope_);
        if (computed == nullptr)
            return lacking(as_node(var));
        if (has_grouping_sets() && !equal(computed, var))
            refuse_grouping_sets();
        if (grain_ != Totals::Grain::One && !equal(computed, var) && !is<Const>(computed) &&
            !list_member(keys_, computed) &&
            OidIsValid(lookup_type_cache(var->vartype, TYPECACHE_EQ_OPR)->eq_opr)) {
            Determined by_keys(alignment_.range_table, query_.keys);
            by_keys.follow(alignment_.whole,
                           Rows().with(alignment_.whole, alignment_.range_table).facts());
            if (by_keys.has(as_node(var))) // as SQL text it would not run ungrouped
                match_.extra_keys = list_append_unique(match_.extra_keys, computed);
        }
        return computed;
    }

    Node *subquery(Node *node) {
        List *wrapped = list_of(node);
        if (totals_ != nullptr && contain_aggs_of_level(as_node(wrapped), 0)) {
            failed = true;
            mismatch_ = {Obstacle::UnsupportedQuery, NIL,
                         "an aggregate inside a subquery of its select list"};
            return node;
        }
        if (!alignment_.reads_mapped(wrapped))
            return node;
        return map_vars(node, [&](Var *var) {
            Node *computed = (*this)(as_node(var));
            if (has_grouping_sets() && !is<Var>(computed))
                refuse_grouping_sets();
            return computed;
        });
    }

    const Alignment &alignment_;
    const Block &query_;
    const ViewColumns &columns_;
    const Scope &scope_;
    Totals *totals_;
    Totals::Grain grain_;
    Match &match_;
    Mismatch &mismatch_;
    List *keys_ = NIL; // the query's, computed
};

List *with_expressions(const List *outputs, FunctionRef<Node *(Node *)> change) {
    return mapped<TargetEntry>(outputs, [&](const TargetEntry *entry) {
        TargetEntry *output = flat_copy(entry);
        output->expr = as_expr(labelled_like(as_node(entry->expr), change(as_node(entry->expr))));
        return output;
    });
}

} // namespace

bool compute_outputs(const Alignment &alignment, const ViewColumns &columns, const Scope &scope,
                     Totals *totals, Totals::Grain grain, Match &match, Mismatch &mismatch) {
    const Query *query = alignment.request.query.query;
    match.extra_keys = NIL;
    if (alignment.request.query.grouped) {
        AboveGrouping above(alignment, columns, scope, totals, grain, match, mismatch);
        match.outputs =
            with_expressions(query->targetList, [&](Node *output) { return above(output); });
        match.having = query->havingQual ? above(query->havingQual) : nullptr;
        return !above.failed;
    }
    bool complete = true;
    match.outputs = with_expressions(query->targetList, [&](Node *output) {
        if (Node *computed = columns.compute(output, scope))
            return computed;
        complete = false;
        columns.blame(output, scope, mismatch);
        return output;
    });
    return complete;
}

} // namespace mvrewrite
