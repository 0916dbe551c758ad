// A subtotal row and a group whose key is NULL look alike, so a set is recognised by a stored
// grouping(), or by keys that are never NULL.
#include "match/grouping_sets.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

constexpr int max_sets = 64;

// The column's value, as a number, in the rows of one set; none if that varies.
std::optional<int32> mark(const ViewColumn &column, const List *set, const List *keys,
                          const Rows &rows) {
    if (auto *grouping = as<GroupingFunc>(column.definition)) {
        int32 bits = 0;
        for (Node *key : each(grouping->args))
            bits = bits << 1 | (list_member(set, key) ? 0 : 1);
        return list_difference(grouping->args, keys) == NIL ? std::optional(bits) : std::nullopt;
    }
    if (list_member(keys, column.definition) && rows.never_null(column.definition))
        return list_member(set, column.definition) ? 0 : 1;
    return std::nullopt;
}

} // namespace

Vector<ViewGrouping> groupings_of(const Alignment &alignment) {
    const Query *view = alignment.request.view.query;
    if (view->groupingSets == NIL)
        return {{alignment.view_keys, NIL}};
    List *sets = mapped<List>(grouping_sets_of(view), [&](const List *clauses) {
        List *keys = NIL;
        for (int i = 0; i < list_length(view->groupClause); i++)
            if (list_member_ptr(clauses, nth(view->groupClause, i)))
                keys = lappend(keys, nth(alignment.view_keys, i));
        return keys;
    });
    // Dropping a join can make two keys look the same.
    if (list_length(sets) > max_sets ||
        list_length(list_union(NIL, alignment.view_keys)) != list_length(alignment.view_keys))
        return {};
    Rows rows = Rows().with(alignment.view_joins, alignment.range_table);
    Vector<ViewGrouping> groupings;
    for (int i = 0; i < list_length(sets); i++) {
        ViewGrouping grouping{nth<List>(sets, i), NIL};
        List *others = list_delete_nth_cell(list_copy(sets), i);
        for (const ViewColumn &column : alignment.columns) {
            std::optional<int32> own = mark(column, grouping.keys, alignment.view_keys, rows);
            List *alike = filtered<List>(others, [&](List *set) {
                return mark(column, set, alignment.view_keys, rows) == own;
            });
            if (!own || list_length(alike) == list_length(others))
                continue;
            others = alike;
            grouping.selector =
                lappend(grouping.selector,
                        is<GroupingFunc>(column.definition)
                            ? comparison(BTEqualStrategyNumber, column.value, int4_const(*own))
                            : null_test(*own == 0 ? IS_NOT_NULL : IS_NULL, column.value));
        }
        // A set that lacks a witness has its padded rows mixed with the others.
        bool witnessed = !any_var(alignment.witnesses, [&](Var *var) {
            return !list_member(grouping.keys, alignment.columns[var->varattno - 1].definition);
        });
        if (others == NIL && witnessed)
            groupings.push_back(grouping);
    }
    return groupings;
}

} // namespace mvrewrite
