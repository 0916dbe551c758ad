#include "match/fetch_by_key.h"

#include "block/determined.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "match/error_guard.h"

namespace mvrewrite {
namespace {

const Constraints &constraints_at(const Alignment &alignment, int table) {
    return constraints_of(nth<RangeTblEntry>(alignment.range_table, table - 1));
}

} // namespace

// Joining back all that the view joins gains nothing, unless the view has filtered it.
bool is_worth_fetching(const Alignment &alignment, const Bitmapset *tables) {
    return !bms_is_empty(tables) &&
           all_of(members(tables),
                  [&](int table) { return !constraints_at(alignment, table).keys.empty(); }) &&
           (!bms_equal(tables, alignment.mapped) || alignment.view_joins->conditions != NIL ||
            alignment.request.view.block.grouped);
}

List *key_lookup(const Alignment &alignment, const List *keys, const Equivalences &classes,
                 int table) {
    Rows present = Rows().with(nest_with(alignment.whole, table), alignment.range_table);
    for (const UniqueKey &key : constraints_at(alignment, table).keys) {
        Assumptions assumed;
        ViewColumns own(alignment, keys, nullptr, assumed);
        List *equalities = NIL;
        bool complete = all_of(each_int(key.columns), [&](int number) {
            Node *column = as_node(column_of(alignment.range_table, table, number));
            Node *value =
                present.never_null(column) ? own.compute_equal(column, {&classes}) : nullptr;
            Node *equality = value ? comparison(BTEqualStrategyNumber, column, value) : nullptr;
            equalities = lappend(equalities, equality);
            return equality != nullptr;
        });
        if (complete && assumed.settings == 0)
            return equalities;
    }
    return NIL;
}

List *filter_for_fetched(const Alignment &alignment, int table, const List *conditions) {
    bool is_exposed = any_of(each(conditions), [&](Node *condition) {
        Bitmapset *read = tables_in(condition);
        return bms_is_member(table, read) && !bms_is_member(alignment.source, read) &&
               is_risky(condition);
    });
    return filtered(is_exposed ? alignment.home->conditions : NIL, [&](Node *condition) {
        return bms_equal(tables_in(condition), bms_make_singleton(table)) &&
               !checkExprHasSubLink(condition);
    });
}

} // namespace mvrewrite
