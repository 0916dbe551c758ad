// One spelling for a semi join, so that a view and a query agree on it. Only a conjunct of WHERE is
// touched: elsewhere `x IN (SELECT y ...)` can be NULL where EXISTS is false.
#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/equivalences.h"
#include "expr/evaluate.h"
#include "expr/identity.h"
#include "flatten/levels.h"
#include "flatten/rules.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

// Repeats and order mean nothing to EXISTS, IN and ALL, nor does the select list to EXISTS.
bool drop_idle_clauses(SubLink *link) {
    auto *inner = as<Query>(link->subselect);
    bool exists = link->subLinkType == EXISTS_SUBLINK;
    if (!(exists || link->subLinkType == ANY_SUBLINK || link->subLinkType == ALL_SUBLINK) ||
        inner->setOperations || inner->hasAggs || inner->groupingSets || inner->havingQual ||
        inner->hasWindowFuncs || inner->hasTargetSRFs || inner->hasDistinctOn ||
        inner->limitOffset || inner->rowMarks ||
        contain_volatile_functions(as_node(inner->targetList)) ||
        (!exists && !all_of(each<TargetEntry>(inner->targetList), [](const TargetEntry *entry) {
            return equal_is_identical(as_node(entry->expr));
        })))
        return false;
    auto *limit = as<Const>(inner->limitCount);
    if (inner->limitCount && !(exists && limit && (limit->constisnull || integer_value(limit) > 0)))
        return false;
    bool changed = inner->groupClause || inner->distinctClause || inner->sortClause || limit ||
                   (exists && inner->targetList);
    inner->groupClause = inner->distinctClause = inner->sortClause = NIL;
    inner->limitCount = nullptr;
    inner->targetList = filtered<TargetEntry>(inner->targetList, [&](TargetEntry *entry) {
        entry->ressortgroupref = 0;
        return !exists && !entry->resjunk;
    });
    return changed;
}

// The planner joins an IN only if it tests this level's row against an uncorrelated subquery. Any
// other computes its outputs after all its conditions, which EXISTS would not wait for.
bool shields_its_outputs(const SubLink *link) {
    return may_raise_by_row(
               as_node(get_tlist_exprs(as<Query>(link->subselect)->targetList, false))) &&
           (contain_vars_of_level(link->subselect, 1) || !contain_var_clause(link->testexpr));
}

void in_to_exists(SubLink *link) {
    auto *inner = as<Query>(link->subselect);
    IncrementVarSublevelsUp(link->testexpr, 1, 0);
    struct {
        const Query *inner;
        Node *operator()(Node *node) const {
            auto *param = as<Param>(node);
            if (param != nullptr && param->paramkind == PARAM_SUBLINK)
                return as_node(nth<TargetEntry>(inner->targetList, param->paramid - 1)->expr);
            return map_children(node, *this);
        }
    } with_outputs{inner};
    inner->jointree->quals =
        all_true(lappend(conjuncts_of(inner->jointree->quals), with_outputs(link->testexpr)));
    inner->targetList = NIL;
    link->subLinkType = EXISTS_SUBLINK;
    link->testexpr = nullptr;
    link->operName = NIL;
}

// EXISTS (SELECT ... WHERE p AND q)  =  p AND EXISTS (SELECT ... WHERE q), if p is about the outer
// row, or about inner columns that q makes identical to its columns.
List *take_outer_conditions(Query *inner) {
    List *conditions = conjuncts_of(inner->jointree->quals);
    auto is_join = [](Node *condition) {
        auto operands = identical_operands(condition);
        return operands && is<Var>(operands->first) && is<Var>(operands->second) &&
               contain_var_clause(condition);
    };
    // A filter of the inner rows may be what keeps another from failing.
    Equivalences classes(may_raise_by_row(as_node(conditions)) ? NIL
                                                               : filtered(conditions, is_join));
    List *taken = NIL;
    for (Node *condition : each(list_copy(conditions))) {
        if (is_join(condition) || may_raise(condition))
            continue;
        Node *outer = map_vars(condition, [&](Var *var) -> Node * {
            for (Node *member : each(classes.class_of(as_node(var))))
                if (is<Var>(member) && as<Var>(member)->varlevelsup == 1)
                    return member;
            return nullptr;
        });
        if (contain_var_clause(outer) || !contain_vars_of_level(outer, 1))
            continue;
        IncrementVarSublevelsUp(outer, -1, 1);
        taken = lappend(taken, outer);
        conditions = list_delete_ptr(conditions, condition);
    }
    inner->jointree->quals = where_clause(conditions);
    return taken;
}

bool simplify_level(Query *query) {
    if (!query->hasSubLinks)
        return false;
    bool changed = false;
    walk_query(query, [&](Node *part) {
        return any_at_level(part, [&](Node *node) {
            changed |= is<SubLink>(node) && drop_idle_clauses(as<SubLink>(node));
            return false;
        });
    });
    List *conditions = NIL;
    for (Node *condition : each(conjuncts_of(query->jointree->quals))) {
        auto *link = as<SubLink>(condition);
        if (link && link->subLinkType == ANY_SUBLINK && is_simple_sublink(link) &&
            !checkExprHasSubLink(link->testexpr) && !shields_its_outputs(link)) {
            in_to_exists(link);
            changed = true;
        }
        auto *inner = link ? as<Query>(link->subselect) : nullptr;
        bool is_semi_join = link && link->subLinkType == EXISTS_SUBLINK && is_simple_sublink(link);
        if (List *outer = is_semi_join ? take_outer_conditions(inner) : NIL) {
            conditions = list_concat(conditions, outer);
            changed = true;
        }
        conditions = lappend(conditions, condition);
    }
    query->jointree->quals = where_clause(conditions);
    return changed;
}

} // namespace

bool simplify_sublinks(Draft &draft) {
    return change_levels(draft.query, simplify_level);
}

} // namespace mvrewrite
