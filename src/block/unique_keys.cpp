#include "block/unique_keys.h"

#include "block/block.h"
#include "block/determined.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "expr/evaluate.h"
#include "expr/same.h"
#include "flatten/levels.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Do no two of the level's joined rows agree in these expressions, and in its outer references?
bool rows_differ_in(const Query *level, const List *expressions) {
    Block block = query_block(level);
    if (block.joins == nullptr)
        return false;
    Facts facts;
    add_facts(facts, block.joins, level->rtable);
    Determined rows(level->rtable, expressions);
    rows.follow(block.joins, facts);
    return rows.has_tables(block.tables);
}

// The subquery of an EXISTS that finds one row at most.
Query *lookup_in(const Node *condition) {
    auto *link = as<SubLink>(condition);
    if (link == nullptr || link->subLinkType != EXISTS_SUBLINK || !is_simple_sublink(link))
        return nullptr;
    auto *inner = as<Query>(link->subselect);
    const List *tables = inner->jointree->fromlist;
    // In a larger join, a condition that can fail may come before the one that protected it.
    return all_of(each(tables), is<RangeTblRef>) &&
                   contain_vars_of_level(inner->jointree->quals, 1) &&
                   (list_length(tables) == 1 || !may_raise(inner->jointree->quals)) &&
                   rows_differ_in(inner, NIL)
               ? inner
               : nullptr;
}

bool join_lookups(Query *level) {
    bool changed = false;
    List *conditions = NIL;
    for (Node *condition : each(conjuncts_of(level->jointree->quals))) {
        Query *inner = lookup_in(condition);
        if (inner != nullptr) {
            merge_range_table(level, inner);
            level->jointree->fromlist =
                list_concat(level->jointree->fromlist, inner->jointree->fromlist);
            changed = true;
        }
        conditions = inner != nullptr
                         ? list_concat(conditions, conjuncts_of(inner->jointree->quals))
                         : lappend(conditions, condition);
    }
    if (changed)
        level->jointree->quals = where_clause(conditions);
    return changed;
}

bool is_plain_table(const RangeTblEntry *rte) {
    return rte->rtekind == RTE_RELATION && rte->tablesample == nullptr && rte->securityQuals == NIL;
}

// Another entry that WHERE makes the very same row as this one; 0 if there is none.
int twin_of(const Query *level, int table, std::optional<Equivalences> &classes) {
    const RangeTblEntry *rte = rte_at(level, table);
    for (int other = 1; is_plain_table(rte) && other <= list_length(level->rtable); other++) {
        if (other == table || !is_plain_table(rte_at(level, other)) ||
            !same_relation(rte, rte_at(level, other)))
            continue;
        if (!classes)
            classes.emplace(conjuncts_of(level->jointree->quals));
        auto is_shared = [&](int column) {
            return same(column_of(level->rtable, table, column),
                        column_of(level->rtable, other, column), &*classes);
        };
        if (any_of(constraints_of(rte).keys,
                   [&](const UniqueKey &key) { return all_of(each_int(key.columns), is_shared); }))
            return other;
    }
    return 0;
}

// Grouping sets tell keys apart by their looks, and a join may hold back a condition that can fail.
bool can_merge_tables(const Query *level, const Query *statement) {
    return level->groupingSets == NIL &&
           !any_of(each<RangeTblEntry>(level->rtable), [](auto *rte) { return rte->lateral; }) &&
           !contain_volatile_functions(as_node(level->jointree)) && !has_risky_condition(statement);
}

Node *unless_trivial(Node *condition) {
    auto test = as_comparison(condition);
    return test && test->strategy == BTEqualStrategyNumber && is<Var>(test->left) &&
                   same(test->left, test->right) && !type_is_rowtype(exprType(test->left))
               ? null_test(IS_NOT_NULL, test->left)
               : condition;
}

bool merge_twin(Query *level, const Query *statement) {
    std::optional<Equivalences> classes;
    for (int i = list_length(level->jointree->fromlist) - 1; i >= 0; i--) {
        auto *item = as<RangeTblRef>(nth(level->jointree->fromlist, i));
        int twin = item != nullptr ? twin_of(level, item->rtindex, classes) : 0;
        if (twin == 0 || !can_merge_tables(level, statement))
            continue;
        int table = item->rtindex;
        level->jointree->fromlist = list_delete_nth_cell(level->jointree->fromlist, i);
        change_vars(level, [&](Var *var) -> Node * {
            if (var->varno != table)
                return nullptr;
            var->varnosyn = var->varno = twin;
            return as_node(var);
        });
        lfirst(list_nth_cell(level->rtable, table - 1)) = unused_rte();
        level->jointree->quals =
            where_clause(mapped(conjuncts_of(level->jointree->quals), unless_trivial));
        return true;
    }
    return false;
}

bool drop_idle_grouping(Query *level, const Query *statement) {
    if (level->groupClause == NIL || !is_plain_aggregate(level) || level->havingQual != nullptr ||
        contain_aggs_of_level(as_node(level->targetList), 0) ||
        contain_volatile_functions(as_node(level->targetList)) ||
        !rows_differ_in(level, group_keys(level)) || !can_remove_fence(level, statement))
        return false;
    level->groupClause = NIL;
    level->hasAggs = false;
    level->targetList = filtered<TargetEntry>(level->targetList, [](TargetEntry *entry) {
        entry->ressortgroupref = 0;
        return !entry->resjunk;
    });
    return true;
}

} // namespace

bool use_unique_keys(Draft &draft) {
    return change_levels(draft.query, [&](Query *level) {
        bool changed = level->hasSubLinks && join_lookups(level);
        while (list_length(level->rtable) <= max_block_tables && merge_twin(level, draft.query))
            changed = true;
        // Only below an aggregate: elsewhere the grouping is what lets a grouped view serve.
        for (auto *rte : each<RangeTblEntry>(is_grouped(level) ? level->rtable : NIL))
            changed |=
                rte->rtekind == RTE_SUBQUERY && drop_idle_grouping(rte->subquery, draft.query);
        return changed;
    });
}

} // namespace mvrewrite
