#include "match/rows.h"

#include "expr/clauses.h"
#include "expr/same.h"

namespace mvrewrite {

Rows Rows::with(const List *conditions) const {
    Nest filter{.conditions = const_cast<List *>(conditions)};
    return conditions != NIL ? with(&filter, NIL) : *this;
}

Rows Rows::with(const Nest *nest, const List *range_table) const {
    Rows result;
    result.conditions_ = list_concat_copy(conditions_, nest->conditions);
    result.facts_ = facts_;
    add_facts(result.facts_, nest, range_table);
    return result;
}

Rows Rows::settled_by(const Nest *nest, const List *range_table) const {
    Bitmapset *padded = bms_difference(all_tables(nest), nest->tables);
    Nest own{.tables = nest->tables, .conditions = filtered(nest->conditions, [&](Node *condition) {
                                         return !bms_overlap(tables_in(condition), padded);
                                     })};
    return with(&own, range_table);
}

const Equivalences &Rows::classes() const {
    if (!classes_)
        classes_.emplace(conditions_);
    return *classes_;
}

bool Rows::imply(const Node *goal) const {
    // Most goals are spelled like a condition, which needs neither classes nor facts.
    if (any_of(each(conditions_), [&](Node *condition) { return same(condition, goal); }))
        return true;
    if (auto *test = as<NullTest>(goal); test && test->nulltesttype == IS_NOT_NULL &&
                                         !test->argisrow && never_null(as_node(test->arg)))
        return true;
    return implies({conditions_, classes(), [&](const Node *value) { return never_null(value); }},
                   goal);
}

bool Rows::imply_all(const List *goals) const {
    return all_of(each(goals), [&](Node *goal) { return imply(goal); });
}

} // namespace mvrewrite
