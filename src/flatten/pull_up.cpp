// SELECT f(x) FROM (SELECT g(a) AS x FROM t WHERE p) s  =  SELECT f(g(a)) FROM t WHERE p
//
// Under an outer join g must be strict: a padded row has NULL for `coalesce(a, 0) AS x`, and the
// pulled-up expression would give 0.
#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/guard.h"
#include "flatten/levels.h"
#include "flatten/rules.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/clauses.h"
#include "optimizer/tlist.h"
#include "parser/parse_clause.h"
}

namespace mvrewrite {
namespace {

// Nested subqueries that each use a column twice double its size at every level.
constexpr int max_output_nodes = 2000;

// Where a subquery stands in its parent's join tree.
struct Place {
    Node **slot = nullptr;
    bool nullable = false;
    JoinExpr *left_join = nullptr; // if it is the whole right side of the only outer join above it
};

Place find_place(Node **slot, int index, Place above) {
    check_stack_depth();
    if (auto *reference = as<RangeTblRef>(*slot)) {
        above.slot = reference->rtindex == index ? slot : nullptr;
        return above;
    }
    above.left_join = nullptr;
    if (auto *from = as<FromExpr>(*slot)) {
        ListCell *cell;
        foreach (cell, from->fromlist)
            if (Place found = find_place(reinterpret_cast<Node **>(&lfirst(cell)), index, above);
                found.slot)
                return found;
        return {};
    }
    auto *join = as<JoinExpr>(*slot);
    JoinType type = join->jointype;
    Place found = find_place(&join->larg, index,
                             {nullptr, above.nullable || type == JOIN_RIGHT || type == JOIN_FULL});
    return found.slot
               ? found
               : find_place(&join->rarg, index,
                            {nullptr, above.nullable || type == JOIN_LEFT || type == JOIN_FULL,
                             type == JOIN_LEFT && !above.nullable ? join : nullptr});
}

Place place_of(Query *parent, int index) {
    return find_place(reinterpret_cast<Node **>(&parent->jointree), index, {});
}

Node *output(const Query *query, int column) {
    return as_node(nth<TargetEntry>(query->targetList, column - 1)->expr);
}

bool is_constant_zero_or_null(const Node *limit, bool zero_too) {
    auto *constant = as<Const>(limit);
    return limit == nullptr ||
           (constant && (constant->constisnull || (zero_too && integer_value(constant) == 0)));
}

class Subquery {
public:
    Subquery(Query *parent, int index)
        : parent_(parent), index_(index), rte_(rte_at(parent, index)), query_(rte_->subquery) {
        any_var(parent, [&](Var *var) {
            if (var->varno == index)
                read_ = bms_add_member(read_, var->varattno);
            return false;
        });
    }

    bool simplify(Draft &draft) {
        if (bms_is_member(InvalidAttrNumber, read_) || query_->commandType != CMD_SELECT ||
            query_->setOperations != nullptr || rte_->securityQuals != NIL ||
            contain_volatile_functions(as_node(query_->targetList)))
            return false;
        if (!rte_->security_barrier && query_->jointree->fromlist != NIL && outputs_can_move()) {
            if (only_joins_and_filters(query_) && fits_its_place() && drop_order_and_limit(draft))
                return pull_up(), true;
            if (is_plain_aggregate(query_) && parent_only_wraps())
                return merge_wrapper(), true;
        }
        return drop_unread_outputs();
    }

private:
    bool outputs_can_move() const {
        for (int column : members(read_)) {
            Node *expression = output(query_, column);
            int nodes = 0;
            if (any_node(expression, [&](Node *) { return ++nodes > max_output_nodes; }))
                return false;
            // Grouping sets null a key by matching its expression, so no other may come to look
            // like it.
            if (parent_->groupingSets == NIL)
                continue;
            if (!contain_var_clause(expression))
                return false;
            for (int other : members(read_))
                if (other != column && is_key(other) &&
                    any_at_level(output(query_, other),
                                 [&](Node *part) { return equal(part, expression); }) &&
                    is_key(column))
                    return false;
        }
        return true;
    }

    bool is_key(int column) const {
        return any_var(group_keys(parent_),
                       [&](Var *var) { return var->varno == index_ && var->varattno == column; });
    }

    bool fits_its_place() const {
        Place place = place_of(parent_, index_);
        if (place.slot == nullptr)
            return false;
        for (int column : members(place.nullable ? read_ : nullptr)) {
            Node *expression = output(query_, column);
            if (!contain_var_clause(expression) || contain_nonstrict_functions(expression) ||
                contain_vars_of_level(expression, 1))
                return false;
        }
        if (!rte_->lateral || !contain_vars_of_level(as_node(query_), 1))
            return true;
        // Only WHERE may reach out, and only to what the place that receives it can see.
        Query *rest = flat_copy(query_);
        rest->jointree = makeFromExpr(query_->jointree->fromlist, nullptr);
        if (contain_vars_of_level(as_node(rest), 1) || (place.nullable && !place.left_join))
            return false;
        Node *scope = place.left_join ? place.left_join->larg : as_node(parent_->jointree);
        return !any_var(list_of(query_), [&](Var *var) {
            return find_place(&scope, var->varno, {}).slot == nullptr;
        }) && (place.left_join || !any_at_level(parent_->jointree, [](Node *node) {
                   return is<JoinExpr>(node) && as<JoinExpr>(node)->jointype != JOIN_INNER;
               }));
    }

    bool parent_ignores_order() const {
        return is_grouped(parent_) &&
               !any_node(list_of(parent_->targetList, parent_->havingQual), [](Node *node) {
                   return is<Aggref>(node) &&
                          aggregate_kind(as<Aggref>(node)) == AggregateKind::Other;
               });
    }

    bool drop_order_and_limit(Draft &draft) {
        Node *offset = query_->limitOffset;
        if (query_->sortClause == NIL && offset == nullptr && query_->limitCount == nullptr)
            return true;
        // An ORM's OFFSET $1 is worth a bet only under an aggregate.
        bool assumed = !is_constant_zero_or_null(offset, true);
        if (!is_constant_zero_or_null(query_->limitCount, false) ||
            (query_->sortClause != NIL && !parent_ignores_order()) ||
            (assumed && !(draft.may_assume && is_grouped(parent_) && is_known_at_start(offset) &&
                          any_at_level(offset, [](Node *node) { return is<Param>(node); }) &&
                          draft.params == nullptr)) ||
            !can_remove_fence(query_, draft.query))
            return false;
        if (assumed)
            add_guard(draft.guards,
                      {.kind = GuardKind::Condition,
                       .detail = comparison(BTEqualStrategyNumber, offset, int8_const(0))});
        return true;
    }

    void pull_up() {
        bool lateral = rte_->lateral;
        lfirst(list_nth_cell(parent_->rtable, index_ - 1)) = unused_rte();
        int own_entries = list_length(parent_->rtable);
        merge_range_table(parent_, query_);
        // The entries that moved in have nothing to replace, and are not worth copying.
        List *moved = list_copy_tail(parent_->rtable, own_entries);
        parent_->rtable = list_truncate(parent_->rtable, own_entries);
        change_vars(parent_, [&](Var *var) {
            return var->varno == index_ ? output(query_, var->varattno) : nullptr;
        });
        parent_->rtable = list_concat(parent_->rtable, moved);

        Place place = place_of(parent_, index_);
        if (lateral) {
            Node *&above = place.left_join ? place.left_join->quals : parent_->jointree->quals;
            above = where_clause(
                list_concat(conjuncts_of(query_->jointree->quals), conjuncts_of(above)));
            query_->jointree->quals = nullptr;
        }
        *place.slot = as_node(query_->jointree);
    }

    bool parent_only_wraps() const {
        const List *from = parent_->jointree->fromlist;
        return !is_grouped(parent_) && !parent_->hasSubLinks && list_length(from) == 1 &&
               is<RangeTblRef>(first(from)) && first<RangeTblRef>(from)->rtindex == index_ &&
               !contain_volatile_functions(parent_->jointree->quals);
    }

    // The parent takes over the grouping, and its WHERE becomes HAVING.
    void merge_wrapper() {
        rte_->lateral = false;
        pull_up();
        parent_->havingQual = where_clause(
            list_concat(conjuncts_of(query_->havingQual), conjuncts_of(parent_->jointree->quals)));
        parent_->jointree->quals = nullptr;
        parent_->hasAggs = query_->hasAggs || query_->groupClause == NIL;
        for (auto *key : each<SortGroupClause>(query_->groupClause)) {
            Node *expression = get_sortgroupclause_expr(key, query_->targetList);
            TargetEntry *entry = tlist_member(as_expr(expression), parent_->targetList);
            if (entry == nullptr) {
                entry = add_output(parent_, expression);
                entry->resjunk = true;
            }
            key->tleSortGroupRef = assignSortGroupRef(entry, parent_->targetList);
            parent_->groupClause = lappend(parent_->groupClause, key);
        }
    }

    // So that a view need not hold an aggregate that nobody reads.
    bool drop_unread_outputs() {
        bool changed = false;
        for (auto *entry : each<TargetEntry>(query_->hasTargetSRFs ? NIL : query_->targetList)) {
            if (entry->ressortgroupref == 0 && !is<Const>(entry->expr) &&
                !bms_is_member(entry->resno, read_)) {
                entry->expr = as_expr(null_like(as_node(entry->expr)));
                changed = true;
            }
        }
        return changed;
    }

    Query *parent_;
    int index_;
    RangeTblEntry *rte_;
    Query *query_;
    Bitmapset *read_ = nullptr; // the columns that the parent uses; 0 for the whole row
};

} // namespace

bool pull_up_subqueries(Draft &draft) {
    return change_levels(draft.query, [&](Query *parent) {
        bool changed = false;
        for (int index = 1; !parent->setOperations && index <= list_length(parent->rtable);
             index++) {
            CHECK_FOR_INTERRUPTS();
            if (rte_at(parent, index)->rtekind == RTE_SUBQUERY)
                changed |= Subquery(parent, index).simplify(draft);
        }
        return changed;
    });
}

} // namespace mvrewrite
