#include "match/remainder.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"
#include "expr/time/pinning.h"
#include "match/error_guard.h"
#include "pg/walk.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

// The definitions of the view's columns that the rewritten query reads above the source.
List *definitions_read(const Alignment &alignment, const Match &match) {
    List *read = NIL;
    any_var(match.expressions(), [&](Var *var) {
        if (var->varno == match.source)
            read = list_append_unique_ptr(read, alignment.columns[var->varattno - 1].definition);
        return false;
    });
    return read;
}

// Fewer keys make fewer groups, as long as they still decide every column that is read.
List *keys_for(const List *definitions, const List *keys, const Alignment &alignment) {
    List *needed = filtered(keys, [&](Node *key) { return list_member(definitions, key); });
    bool enough = all_of(each(definitions), [&](Node *definition) {
        return list_member(keys, definition) ||
               (!checkExprHasSubLink(definition) &&
                all_of(each(pull_var_clause(definition, PVC_INCLUDE_AGGREGATES)), is<Aggref>));
    });
    return enough ? needed : filtered(keys, [&](Node *key) {
        return contain_var_clause(key) && bms_is_subset(tables_in(key), alignment.mapped);
    });
}

// Outside its filter the view has never computed this. The query must be certain to.
bool is_safe_outside_filter(const Alignment &alignment, Node *definition) {
    auto *call = as<Aggref>(definition);
    List *inputs = call && aggregate_kind(call) != AggregateKind::Other
                       ? list_of(aggregate_argument(call), call->aggfilter)
                       : list_of(definition);
    const Block &query = alignment.request.query;
    return !may_raise_by_row(as_node(inputs)) ||
           (bms_is_empty(alignment.other_tables()) &&
            (list_member(query.keys, definition) ||
             (call ? any_at_level(query.query->targetList,
                                  [&](Node *node) { return same(node, definition); })
                   : !query.grouped && !query.query->limitCount &&
                         list_member(get_tlist_exprs(query.query->targetList, true), definition))));
}

List *conditions_on_mapped(const Alignment &alignment, const Filters &filters) {
    List *own = filtered(alignment.home->conditions, [&](Node *condition) {
        return bms_is_subset(tables_in(condition), alignment.mapped);
    });
    // The query may imply these only by way of its other tables, yet the match relies on them.
    Rows implied = Rows().with(alignment.replaced, alignment.range_table).with(own);
    return list_concat(
        own, filtered(filters.covered, [&](Node *condition) { return !implied.imply(condition); }));
}

bool can_read_tables(const Alignment &alignment, List *conditions, List *definitions) {
    // A CTE of this level would be out of the remainder's reach.
    auto reads_cte = [](Node *node) {
        return is<RangeTblEntry>(node) && as<RangeTblEntry>(node)->rtekind == RTE_CTE;
    };
    auto is_relation = [&](int table) {
        return nth<RangeTblEntry>(alignment.range_table, table - 1)->rtekind == RTE_RELATION;
    };
    return all_of(members(alignment.mapped), is_relation) &&
           bms_is_subset(tables_in(definitions), alignment.mapped) &&
           !any_node(list_of(conditions, definitions), reads_cte);
}

// The times that the view holds say nothing of the rows that its filter left out.
List *over_all_time(const List *guards) {
    List *widened = NIL;
    for (const List *stored : each<List>(guards)) {
        Guard guard = read_guard(stored);
        if (guard.kind == GuardKind::TimeZone)
            guard.number = 0;
        add_guard(widened, guard);
    }
    return widened;
}

} // namespace

bool remainder_can_cover(const Alignment &alignment, const Filters &filters) {
    const Query *view = alignment.request.view.query;
    return view->havingQual == nullptr && view->groupingSets == NIL &&
           all_of(each(filters.uncovered), [&](Node *condition) {
               return !is_join_equality(condition) && !checkExprHasSubLink(condition) &&
                      bms_is_subset(tables_in(condition), alignment.mapped) &&
                      !is<Const>(condition) &&
                      (!may_raise_by_row(condition) ||
                       list_length(alignment.view_joins->conditions) == 1) &&
                      !alignment.rows.imply(boolean_test(IS_NOT_TRUE, condition));
           });
}

bool add_remainders(const Alignment &alignment, const Filters &filters, const List *keys,
                    Assumptions &assumed, Match &match) {
    List *own = conditions_on_mapped(alignment, filters);
    List *definitions = definitions_read(alignment, match);
    List *grouping =
        alignment.request.view.block.grouped ? keys_for(definitions, keys, alignment) : NIL;
    if (!can_read_tables(alignment, own, definitions))
        return false;

    // A time bucket may be read under another TimeZone, and must be computed as the refresh did.
    const MatchRequest &request = alignment.request;
    auto as_refreshed = [&](Node *definition) {
        return (request.changed_settings & time_zone_setting) != 0
                   ? pinned_to_zone(definition, request.view_zone)
                   : definition;
    };
    if (request.view.settings != 0)
        assumed.settings |= settings_read_by(definitions) & ~request.changed_settings;

    List *equalities = filtered(own, is_join_equality); // the planner needs these bare
    List *tests = in_tested_order(list_difference_ptr(own, equalities));
    auto add = [&](const List *selection, const List *conditions) {
        Nest *joins = copy_nest(alignment.replaced);
        List *bare = list_concat_copy(selection, equalities);
        joins->conditions = list_concat(bare, guarded_within(alignment.mapped, conditions, bare));
        match.remainders =
            lappend(match.remainders, make<Remainder>(joins, mapped(grouping, as_refreshed)));
    };
    for (List *edge : each<List>(filters.edges))
        add(list_concat_copy(edge, filters.uncovered), list_difference_ptr(tests, filters.bounds));
    if (filters.uncovered != NIL) {
        if (!all_of(each(list_concat_copy(definitions, grouping)), [&](Node *definition) {
                return is_safe_outside_filter(alignment, definition);
            }))
            return false;
        add(list_of(boolean_test(IS_NOT_TRUE, all_true(filters.uncovered))), tests);
        assumed.guards = over_all_time(assumed.guards);
        match.techniques.add(Technique::remainder);
    }
    for (const ViewColumn &column : alignment.columns)
        match.definitions = lappend(match.definitions, as_refreshed(column.definition));
    return true;
}

} // namespace mvrewrite
