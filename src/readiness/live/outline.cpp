#include "readiness/live/outline.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "expr/evaluate.h"
#include "flatten/rules.h"
#include "pg/catalog_row.h"
#include "pg/permissions.h"
#include "pg/view_query.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "optimizer/tlist.h"
#include "utils/acl.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

// A repair's query has a few columns for each, and planning time grows with their square.
constexpr int most_columns = 250;

Reason because(const char *text, const char *fix = nullptr) {
    return {"not_live", text, fix};
}

void simplify_clauses(Query *query) {
    if (query->limitCount == nullptr && query->limitOffset == nullptr)
        query->sortClause = NIL;
    if (query->distinctClause != NIL && !query->hasDistinctOn && !is_grouped(query) &&
        !query->hasWindowFuncs && !query->hasTargetSRFs)
        query->groupClause = std::exchange(query->distinctClause, NIL);
}

Reason why_not_separable(const Query *query) {
    const char *feature = query->setOperations != nullptr ? "UNION, INTERSECT or EXCEPT"
                          : query->hasWindowFuncs         ? "a window function"
                          : query->groupingSets != NIL    ? "grouping sets"
                          : query->hasDistinctOn          ? "DISTINCT ON"
                          : query->distinctClause != NIL  ? "DISTINCT over its groups"
                          : query->limitCount != nullptr  ? "LIMIT"
                          : query->limitOffset != nullptr ? "OFFSET"
                          : query->rowMarks != NIL        ? "a locking clause"
                                                          : nullptr;
    return feature != nullptr ? because(psprintf("it has %s", feature)) : Reason{};
}

// The table that a side of a join consists of, with the conditions on it added to `conditions`.
RangeTblRef *single_table(Node *node, List *&conditions) {
    while (auto *from = as<FromExpr>(node)) {
        if (list_length(from->fromlist) != 1)
            return nullptr;
        conditions = list_concat(conditions, conjuncts_of(from->quals));
        node = first(from->fromlist);
    }
    return as<RangeTblRef>(node);
}

Reason add_table(Outline &outline, const RangeTblRef *reference, bool optional, List *on) {
    const RangeTblEntry *rte = rte_at(outline.query, reference->rtindex);
    if (rte->rtekind != RTE_RELATION)
        return because(psprintf("\"%s\" in its FROM clause is neither a table nor a plain join "
                                "of tables",
                                rte->eref->aliasname));
    outline.tables.push_back({reference->rtindex, rte->relid, optional, on});
    return {};
}

Reason add_tables(Outline &outline, Node *node) {
    check_stack_depth();
    if (auto *reference = as<RangeTblRef>(node))
        return add_table(outline, reference, false, NIL);
    auto *from = as<FromExpr>(node);
    auto *join = as<JoinExpr>(node);
    if (from != nullptr || join->jointype == JOIN_INNER) {
        outline.conditions =
            list_concat(outline.conditions, conjuncts_of(from ? from->quals : join->quals));
        for (Node *item : each(from ? from->fromlist : list_of(join->larg, join->rarg)))
            if (Reason reason = add_tables(outline, item))
                return reason;
        return {};
    }
    if (join->jointype == JOIN_FULL)
        return because("it has a FULL JOIN");
    bool left = join->jointype == JOIN_LEFT;
    List *on = conjuncts_of(join->quals);
    RangeTblRef *optional = single_table(left ? join->rarg : join->larg, on);
    if (optional == nullptr)
        return because("the optional side of an outer join is not a single table");
    Reason reason = add_tables(outline, left ? join->larg : join->rarg);
    return reason ? reason : add_table(outline, optional, true, on);
}

// The column of the table that a condition equates, as its unique index would, with other tables.
AttrNumber pinned_column(const Node *condition, int index) {
    std::optional<Comparison> equality = as_comparison(condition);
    if (!equality || equality->strategy != BTEqualStrategyNumber)
        return InvalidAttrNumber;
    for (auto [own, other] :
         {std::pair(equality->left, equality->right), std::pair(equality->right, equality->left)}) {
        auto *column = as<Var>(own);
        if (column == nullptr || column->varno != index ||
            any_var(other, [&](const Var *var) { return var->varno == index; }))
            continue;
        Oid family = lookup_type_cache(column->vartype, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
        bool as_exact = equality->collation == column->varcollid ||
                        get_collation_isdeterministic(equality->collation);
        if (as_exact && (family == equality->family || is_integer(column->vartype)))
            return column->varattno;
    }
    return InvalidAttrNumber;
}

Reason check_unique_join(const Outline &outline, const JoinedTable &joined) {
    List *pinned = NIL;
    for (Node *condition : each(joined.on))
        pinned = lappend_int(pinned, pinned_column(condition, joined.index));
    if (any_of(constraints_of(rte_at(outline.query, joined.index)).keys,
               [&](const UniqueKey &key) { return !list_difference_int(key.columns, pinned); }))
        return {};
    return because(psprintf("the outer join to \"%s\" is not on a unique key of that table",
                            get_rel_name(joined.table)),
                   "add a unique constraint on the joined columns");
}

Reason check_columns(const Query *query) {
    Reason reason;
    any_var(query, [&](const Var *var) {
        Oid table = rte_at(query, var->varno)->relid;
        if (var->varattno <= 0)
            reason = because(
                psprintf("it reads a whole row or a system column of \"%s\"", get_rel_name(table)));
        else if (get_attgenerated(table, var->varattno) == 'v')
            reason = because(psprintf("it reads the virtual generated column \"%s\"",
                                      get_attname(table, var->varattno, false)));
        return static_cast<bool>(reason);
    });
    return reason;
}

Reason check_keys(const Query *query) {
    for (Node *key : each(get_sortgrouplist_exprs(query->groupClause, query->targetList))) {
        if (!any_of(each<TargetEntry>(query->targetList), [&](const TargetEntry *output) {
                return !output->resjunk && equal(output->expr, key);
            }))
            return because("it groups by an expression that is not one of its columns",
                           "add every GROUP BY expression to the select list");
        if (!is_sortable(key))
            return because(psprintf("it groups by a value of type %s, which has no ordering",
                                    format_type_be(exprType(key))));
    }
    return {};
}

bool joins_are_fragile(const Outline &outline) {
    List *conditions = list_copy(outline.conditions);
    bool outer = false;
    for (const JoinedTable &joined : outline.tables) {
        conditions = list_concat(conditions, joined.on);
        outer |= joined.optional;
    }
    return any_of(each(conditions), [&](const Node *condition) {
        int table = 0;
        bool several = any_var(condition, [&](const Var *var) {
            int previous = std::exchange(table, var->varno);
            return previous != 0 && previous != table;
        });
        return (several || outer) && may_raise(condition);
    });
}

// A table counts as often as it is joined.
std::ptrdiff_t columns_joined(const Outline &outline) {
    std::ptrdiff_t count = 0;
    for (const JoinedTable &joined : outline.tables)
        count +=
            std::ranges::count(outline.columns, joined.table, &std::pair<Oid, AttrNumber>::first);
    return count;
}

Reason outline_joins(Outline &outline) {
    Query *query = outline.query;
    if (query->hasTargetSRFs)
        return because("it has a set-returning function in its select list");
    if (any_node(query, [](Node *node) { return is<SubLink>(node); }))
        return because("it has a subquery in an expression", "write the subquery as a join");
    if (Reason reason = add_tables(outline, as_node(query->jointree)))
        return reason;
    for (const JoinedTable &joined : outline.tables)
        if (Reason reason = joined.optional ? check_unique_join(outline, joined) : Reason{})
            return reason;
    if (outline.width() > most_columns || columns_joined(outline) > most_columns)
        return because(psprintf("it has or reads more than %d columns", most_columns));
    outline.fragile_joins = joins_are_fragile(outline);
    Reason reason = check_columns(query);
    return reason ? reason : check_keys(query);
}

void list_dependencies(Outline &outline) {
    any_node(outline.query, [&](Node *node) {
        if (auto *rte = as<RangeTblEntry>(node); rte != nullptr && rte->rtekind == RTE_RELATION)
            outline.relations = list_append_unique_oid(outline.relations, rte->relid);
        add_functions_of(node, outline.functions);
        return false;
    });
    for_each_level(outline.query, [&](Query *level) {
        any_var(level, [&](const Var *var) {
            if (const RangeTblEntry *rte = rte_at(level, var->varno); rte->rtekind == RTE_RELATION)
                outline.columns.emplace(rte->relid, var->varattno);
            return false;
        });
    });
}

void build_outline(Oid view, Outline &outline) {
    outline.watch.add(view);
    List *plain_views = NIL;
    Draft draft{view_query(view, &plain_views)};
    outline.watch.add_afterwards(plain_views);
    if (draft.query == nullptr) {
        outline.not_live = outline.not_separable = because("its definition cannot be analysed");
        return;
    }
    simplify_clauses(draft.query);
    while (inline_ctes(draft) || pull_up_subqueries(draft))
        simplify_clauses(draft.query);
    outline.query = draft.query;
    if (const auto *row = cached_row<FormData_pg_class>(RELOID, view))
        outline.owner = row->relowner;
    outline.settings = settings_read_by(draft.query);
    list_dependencies(outline);
    for (Oid table : each_oid(outline.relations))
        outline.watch.add(table);
    outline.not_separable = why_not_separable(draft.query);
    outline.not_live = outline.not_separable ? outline.not_separable : outline_joins(outline);
}

OidCache<Outline> outlines;

} // namespace

const Outline &outline_of(Oid view) {
    return *outlines.get(view, [&](Outline &outline) { build_outline(view, outline); });
}

bool Outline::is_group_key(const Node *expression) const {
    return list_member(get_sortgrouplist_exprs(query->groupClause, query->targetList), expression);
}

bool Outline::owner_may_read(Oid table) const {
    if (pg_class_aclcheck(table, owner, ACL_SELECT) == ACLCHECK_OK)
        return true;
    for (auto [relation, column] : columns)
        if (relation == table &&
            (column == InvalidAttrNumber
                 ? pg_attribute_aclcheck_all(table, owner, ACL_SELECT, ACLMASK_ALL)
                 : pg_attribute_aclcheck(table, column, owner, ACL_SELECT)) != ACLCHECK_OK)
            return false;
    return pg_attribute_aclcheck_all(table, owner, ACL_SELECT, ACLMASK_ANY) == ACLCHECK_OK;
}

Facts Outline::facts(bool with_constraints) const {
    Facts result;
    for (const JoinedTable &joined : tables)
        if (with_constraints && !joined.optional)
            result.add_source(joined.index, rte_at(query, joined.index));
    for (Node *condition : each(conditions))
        result.assume(condition);
    return result;
}

int Outline::find_column(FunctionRef<bool(const Node *)> test) const {
    for (int column = 1; column <= width(); column++)
        if (test(definition(column)))
            return column;
    return 0;
}

int Outline::count_column(const Node *argument, const Expr *filter, const Facts &known) const {
    auto counts_all = [&](const Node *value) {
        return value == nullptr || known.never_null(value);
    };
    return find_column([&](const Node *definition) {
        auto *call = as<Aggref>(definition);
        if (call == nullptr || aggregate_kind(call) != AggregateKind::Count ||
            call->aggdistinct != NIL || call->aggorder != NIL || !equal(call->aggfilter, filter))
            return false;
        const Node *counted = aggregate_argument(call);
        return equal(counted, argument) || (counts_all(counted) && counts_all(argument));
    });
}

bool is_sortable(const Node *expression) {
    return OidIsValid(lookup_type_cache(exprType(expression), TYPECACHE_LT_OPR)->lt_opr);
}

} // namespace mvrewrite
