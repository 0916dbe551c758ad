// One spelling for each clause of a level.
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/fold.h"
#include "expr/identity.h"
#include "flatten/levels.h"
#include "flatten/rules.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

class Canonicaliser {
public:
    Canonicaliser(Query *query, ParamListInfo params) : query_(query), params_(params) {}

    bool run() {
        dissolve_inner_joins();
        for (Node *item : each(query_->jointree->fromlist))
            fold_join_tree(item);
        set(query_->jointree->quals, fold_conditions(query_->jointree->quals));
        fold_outputs();
        set(query_->limitCount, fold(query_->limitCount, params_));
        set(query_->limitOffset, fold(query_->limitOffset, params_));
        distinct_to_group_by();
        having_to_where();
        return changed_;
    }

private:
    void set(Node *&field, Node *value) {
        changed_ = changed_ || !equal(field, value);
        field = value;
    }

    // The planner runs NOT NOT EXISTS (...) once for each row. As a join, the subquery's conditions
    // would meet rows that its correlation keeps from them.
    bool hides_risky_sublink(Node *condition) const {
        return !is_sublink_test(condition) && any_at_level(condition, [](Node *node) {
            return is<SubLink>(node) &&
                   has_risky_condition(as<Query>(as<SubLink>(node)->subselect));
        }) && any_of(each(conjuncts_of(fold_filter(condition, params_))), is_sublink_test);
    }

    Node *fold_conditions(Node *filter) const {
        List *conditions = query_->hasSubLinks ? conjuncts_of(filter) : NIL;
        List *kept =
            filtered(conditions, [&](Node *condition) { return hides_risky_sublink(condition); });
        if (kept == NIL)
            return fold_filter(filter, params_);
        Node *others = fold_filter(where_clause(list_difference_ptr(conditions, kept)), params_);
        return where_clause(list_concat(conjuncts_of(others), kept));
    }

    // The inner joins at the top become FROM items, and their conditions part of WHERE.
    void dissolve_inner_joins() {
        if (!any_of(each(query_->jointree->fromlist), is_inner_join))
            return;
        InnerJoin join = inner_join_of(as_node(query_->jointree));
        query_->jointree = makeFromExpr(join.items, where_clause(join.conditions));
        changed_ = true;
    }

    void fold_join_tree(Node *node) {
        check_stack_depth();
        if (auto *from = as<FromExpr>(node)) {
            for (Node *item : each(from->fromlist))
                fold_join_tree(item);
            set(from->quals, fold_conditions(from->quals));
        } else if (auto *join = as<JoinExpr>(node)) {
            fold_join_tree(join->larg);
            fold_join_tree(join->rarg);
            set(join->quals, fold_conditions(join->quals));
        }
    }

    // Grouping sets null an expression only while it looks like its key, so there nothing but the
    // aggregates is folded.
    Node *fold_grouped(Node *node) const {
        if (query_->groupingSets == NIL || is<Aggref>(node))
            return fold(node, params_);
        return map_children(node, [&](Node *child) { return fold_grouped(child); });
    }

    void fold_outputs() {
        for (auto *entry : each<TargetEntry>(query_->targetList)) {
            Node *expression = as_node(entry->expr);
            if (is<Var>(expression))
                continue;
            set(expression, fold_grouped(expression));
            entry->expr = as_expr(expression);
        }
        if (query_->havingQual == nullptr)
            return;
        query_->hasAggs |= query_->groupClause == NIL; // HAVING alone makes one group
        set(query_->havingQual, query_->groupingSets ? fold_grouped(query_->havingQual)
                                                     : fold_filter(query_->havingQual, params_));
    }

    void distinct_to_group_by() {
        if (query_->distinctClause == NIL || query_->hasDistinctOn || query_->hasTargetSRFs ||
            query_->groupingSets != NIL || contain_volatile_functions(as_node(query_->targetList)))
            return;
        if (!is_grouped(query_) && !query_->hasWindowFuncs) {
            query_->groupClause = query_->distinctClause;
        } else if (!is_grouped(query_) ||
                   !all_of(each<SortGroupClause>(query_->groupClause), [&](SortGroupClause *key) {
                       return !get_sortgroupclause_tle(key, query_->targetList)->resjunk;
                   })) {
            return;
        }
        query_->distinctClause = NIL;
        changed_ = true;
    }

    void having_to_where() {
        if (query_->havingQual == nullptr || query_->groupClause == NIL || query_->groupingSets ||
            !all_of(each(group_keys(query_)), equal_is_identical))
            return;
        List *where = conjuncts_of(query_->jointree->quals);
        List *having = NIL;
        for (Node *condition : each(conjuncts_of(query_->havingQual))) {
            bool on_keys = !contain_aggs_of_level(condition, 0) &&
                           !checkExprHasSubLink(condition) &&
                           !contain_volatile_functions(condition);
            (on_keys ? where : having) = lappend(on_keys ? where : having, condition);
            changed_ |= on_keys;
        }
        query_->jointree->quals = where_clause(where);
        query_->havingQual = where_clause(having);
    }

    Query *query_;
    ParamListInfo params_;
    bool changed_ = false;
};

} // namespace

bool canonicalise(Draft &draft) {
    return change_levels(draft.query,
                         [&](Query *query) { return Canonicaliser(query, draft.params).run(); });
}

} // namespace mvrewrite
