// Out of normal form: what the planner and the deparser expect of a Query.
#include "pg/normal_form.h"

#include "pg/walk.h"

extern "C" {
#include "utils/ruleutils.h"
}

namespace mvrewrite {
namespace {

void for_each_join(Node *node, FunctionRef<void(JoinExpr *)> visit) {
    check_stack_depth();
    if (auto *from = as<FromExpr>(node)) {
        for (Node *item : each(from->fromlist))
            for_each_join(item, visit);
    } else if (auto *join = as<JoinExpr>(node)) {
        for_each_join(join->larg, visit);
        for_each_join(join->rarg, visit);
        visit(join);
    }
}

RangeTblEntry *add_join_entry(Query *query, JoinExpr *join) {
    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = RTE_JOIN;
    rte->jointype = join->jointype;
    rte->eref = makeAlias("unnamed_join", NIL);
    rte->inFromCl = true;
    join->rtindex = add_rte(query, rte);
    return rte;
}

#if PG_VERSION_NUM >= 160000
// Marks each Var with the outer joins between its relation and the place where it stands, going
// through the join tree in the parser's order.
class NullingMarks {
public:
    explicit NullingMarks(Query *query)
        : query_(query), padded_by_(list_length(query->rtable) + 1) {
        mark_join_tree(as_node(query->jointree));
        Query *rest = flat_copy(query);
        rest->jointree = nullptr;
        rest->rtable = NIL;
        mark(rest);
    }

private:
    void mark(const void *tree) {
        any_var(tree, [&](Var *var) {
            var->varnullingrels = bms_copy(padded_by_[var->varno]);
            return false;
        });
    }

    void pad(const Bitmapset *relations, const JoinExpr *join) {
        for (int index : members(relations))
            padded_by_[index] = bms_add_member(padded_by_[index], join->rtindex);
    }

    Bitmapset *mark_join_tree(Node *node) {
        check_stack_depth();
        if (auto *reference = as<RangeTblRef>(node)) {
            if (const RangeTblEntry *rte = rte_at(query_, reference->rtindex); rte->lateral)
                mark(lateral_parts(rte));
            return bms_make_singleton(reference->rtindex);
        }
        if (auto *from = as<FromExpr>(node)) {
            Bitmapset *relations = nullptr;
            for (Node *item : each(from->fromlist))
                relations = bms_join(relations, mark_join_tree(item));
            mark(from->quals);
            return relations;
        }
        auto *join = as<JoinExpr>(node);
        Bitmapset *left = mark_join_tree(join->larg);
        Bitmapset *right = mark_join_tree(join->rarg);
        mark(join->quals);
        if (join->jointype == JOIN_LEFT || join->jointype == JOIN_FULL)
            pad(right, join);
        if (join->jointype == JOIN_RIGHT || join->jointype == JOIN_FULL)
            pad(left, join);
        return bms_join(left, right);
    }

    Query *query_;
    Vector<Bitmapset *> padded_by_;
};

void detach_permissions(Query *query) {
    for (auto *rte : each<RangeTblEntry>(query->rtable)) {
        if (rte->rtekind == RTE_RELATION && rte->functions != NIL) {
            query->rteperminfos = lappend(query->rteperminfos, first(rte->functions));
            rte->perminfoindex = list_length(query->rteperminfos);
            rte->functions = NIL;
        }
    }
}
#endif

#if PG_VERSION_NUM >= 180000
// 18 tells by its RTE_GROUP which HAVING conditions it must not push below the grouping, and which
// expressions a grouping set can null.
class GroupEntry {
public:
    explicit GroupEntry(Query *query) : query_(query), rte_(makeNode(RangeTblEntry)) {
        rte_->rtekind = RTE_GROUP;
        rte_->eref = makeAlias("*GROUP*", NIL);
        for (auto *key : each<SortGroupClause>(query->groupClause)) {
            rte_->groupexprs =
                lappend(rte_->groupexprs, get_sortgroupclause_expr(key, query->targetList));
            rte_->eref->colnames = lappend(rte_->eref->colnames, makeString(pstrdup("?column?")));
        }
        index_ = add_rte(query, rte_);
        query->hasGroupRTE = true;
        query->havingQual = query->havingQual ? refer(query->havingQual, 0) : nullptr;
        for (auto *entry : each<TargetEntry>(query->targetList)) {
            int position = own_position(entry);
            entry->expr =
                as_expr(position >= 0 ? column(position, 0) : refer(as_node(entry->expr), 0));
        }
    }

private:
    int own_position(const TargetEntry *entry) const {
        for (int i = 0; i < list_length(query_->groupClause); i++)
            if (nth<SortGroupClause>(query_->groupClause, i)->tleSortGroupRef ==
                entry->ressortgroupref)
                return i;
        return -1;
    }

    Node *column(int position, Index depth) const {
        Node *key = nth(rte_->groupexprs, position);
        Var *var = makeVar(index_, static_cast<AttrNumber>(position + 1), exprType(key),
                           exprTypmod(key), exprCollation(key), depth);
        if (query_->groupingSets != NIL)
            var->varnullingrels = bms_make_singleton(index_);
        return as_node(var);
    }

    Node *refer(Node *node, Index depth) const {
        auto below = [&](Node *child) { return refer(child, depth); };
        if (auto *call = as<Aggref>(node); call != nullptr && call->agglevelsup >= depth) {
            if (call->agglevelsup == depth && call->aggdirectargs != NIL)
                call->aggdirectargs = mapped(call->aggdirectargs, below);
            return node;
        }
        if (auto *grouping = as<GroupingFunc>(node); grouping && grouping->agglevelsup >= depth)
            return node;
        if (auto *subquery = as<Query>(node)) {
            change_query(subquery, [&](Node *child) { return refer(child, depth + 1); });
            return node;
        }
        // Inside a subquery only a plain column can be a key.
        Node *wanted = depth == 0 ? node : nullptr;
        if (auto *var = as<Var>(node); var != nullptr && depth > 0 && var->varlevelsup == depth) {
            var = flat_copy(var);
            var->varlevelsup = 0;
            wanted = as_node(var);
        }
        for (int i = 0; wanted != nullptr && i < list_length(rte_->groupexprs); i++)
            if (equal(wanted, nth(rte_->groupexprs, i)))
                return column(i, depth);
        return map_children(node, below);
    }

    Query *query_;
    RangeTblEntry *rte_;
    int index_;
};
#endif

void restore_level(Query *query) {
    [[maybe_unused]] bool outer = false;
    for_each_join(as_node(query->jointree), [&](JoinExpr *join) {
        add_join_entry(query, join);
        outer |= join->jointype != JOIN_INNER;
    });
#if PG_VERSION_NUM >= 160000
    detach_permissions(query);
    if (outer)
        NullingMarks{query};
#endif
#if PG_VERSION_NUM >= 180000
    if (query->groupClause != NIL && (query->groupingSets != NIL || query->havingQual != nullptr))
        GroupEntry{query};
#endif
}

// SQL has no way to write a FromExpr inside a join, so it becomes inner joins.
Node *printable_join_tree(Query *query, Node *node) {
    check_stack_depth();
    if (auto *join = as<JoinExpr>(node)) {
        join->larg = printable_join_tree(query, join->larg);
        join->rarg = printable_join_tree(query, join->rarg);
    }
    auto *from = as<FromExpr>(node);
    if (from == nullptr)
        return node;
    List *items =
        mapped(from->fromlist, [&](Node *item) { return printable_join_tree(query, item); });
    while (list_length(items) < (from->quals != nullptr ? 2 : 1))
        items =
            lappend(items, rte_reference(add_rte(query, subquery_rte(empty_select(), "one_row"))));
    Node *result = first(items);
    for (int i = 1; i < list_length(items); i++) {
        JoinExpr *join = makeNode(JoinExpr);
        join->larg = result;
        join->rarg = nth(items, i);
        join->quals = i == list_length(items) - 1 ? from->quals : nullptr;
        result = as_node(join);
    }
    return result;
}

// The deparser names a join's columns from these lists, though nothing refers to them.
List *list_join_columns(Query *query, RangeTblEntry *rte, const Node *side) {
    auto *reference = as<RangeTblRef>(side);
    const List *names =
        rte_at(query, reference ? reference->rtindex : as<JoinExpr>(side)->rtindex)->eref->colnames;
    List *columns = NIL;
    for (int i = 0; i < list_length(names); i++) {
        if (*strVal(nth(names, i)) == '\0') // dropped
            continue;
        columns = lappend_int(columns, i + 1);
        rte->eref->colnames = lappend(rte->eref->colnames, nth(names, i));
        rte->joinaliasvars = lappend(rte->joinaliasvars, makeBoolConst(false, true));
    }
    return columns;
}

void make_printable(Query *query) {
    if (query->jointree == nullptr)
        return;
    query->jointree->fromlist = mapped(
        query->jointree->fromlist, [&](Node *item) { return printable_join_tree(query, item); });
    for_each_join(as_node(query->jointree), [&](JoinExpr *join) {
        RangeTblEntry *rte = add_join_entry(query, join);
        rte->joinleftcols = list_join_columns(query, rte, join->larg);
        rte->joinrightcols = list_join_columns(query, rte, join->rarg);
    });
    for (auto *rte : each<RangeTblEntry>(query->rtable))
        if (rte->rtekind == RTE_SUBQUERY && rte->inFromCl)
            rte->alias = rte->eref; // an expanded view has none, and other names than its query's
    any_var(query, [](Var *var) {
        var->varnosyn = var->varno;
        var->varattnosyn = var->varattno;
        return false;
    });
}

} // namespace

void to_planner_form(Query *statement) {
    for_each_level(statement, restore_level);
}

char *to_sql(const Query *statement) {
    Query *printable = deep_copy(statement);
    for_each_level(printable, make_printable);
    return pg_get_querydef(printable, false);
}

} // namespace mvrewrite
