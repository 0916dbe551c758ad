#include "rewrite/source/group_merge.h"

#include "catalog/storage.h"
#include "expr/aggregates.h"
#include "expr/comparison.h"
#include "expr/identity.h"
#include "pg/walk.h"
#include "rewrite/source/delta.h"

namespace mvrewrite {
namespace {

Node *equals(Node *left, Node *right) {
    return comparison(BTEqualStrategyNumber, left, right);
}
Node *is_positive(Node *count) {
    return comparison(BTGreaterStrategyNumber, count, int8_const(0));
}
Node *is_set(Node *value) {
    return null_test(IS_NOT_NULL, value);
}
Node *unless(Node *condition) {
    return boolean_test(IS_NOT_TRUE, condition);
}

bool is_float(const Aggref *sum) {
    return sum->aggtype == FLOAT4OID || sum->aggtype == FLOAT8OID;
}

// As roll_up(). A group has two parts at most, for which the server's sums of bigint and numeric
// take several times longer to set up and finish than to add.
Node *combine(const Aggref *call, Node *part, Node *filter = nullptr) {
    AggregateKind kind = aggregate_kind(call);
    if ((kind != AggregateKind::Count && kind != AggregateKind::Sum) ||
        (call->aggtype != INT8OID && call->aggtype != NUMERICOID))
        return roll_up(call, part, filter);
    Node *total =
        as_node(aggregate(extension_function("short_sum", {call->aggtype}), part, filter));
    return kind == AggregateKind::Count ? coalesce(total, int8_const(0)) : total;
}

// A Julian day prints alike when equal, but has no fixed scale.
bool has_one_scale(const Node *number) {
    return equal_is_identical(number) && !any_node(number, [](Node *node) {
               auto *function = as<FuncExpr>(node);
               return function != nullptr && (function->funcid == F_EXTRACT_TEXT_TIMESTAMP ||
                                              function->funcid == F_EXTRACT_TEXT_TIMESTAMPTZ);
           });
}

// Holds where all - removed is exact in value and scale; null if it always is. A NaN absorbs what
// is added to it, and a sum has the largest scale of its terms: 1.5 + 0.125 - 0.125 is 1.500.
Node *subtraction_is_exact(const Aggref *sum, Node *all, Node *added, Node *removed, bool finite) {
    if (sum->aggfnoid != F_SUM_NUMERIC)
        return nullptr;
    auto scale = [](Node *number) { return call(F_SCALE, list_of(number)); }; // NULL unless finite
    if (has_one_scale(aggregate_argument(sum)))
        return finite ? nullptr : is_set(scale(all));
    return any_true(list_of(equals(scale(all), int4_const(0)), equals(scale(all), scale(added)),
                            comparison(BTLessStrategyNumber, scale(removed), scale(all))));
}

} // namespace

GroupMerge::GroupMerge(const PatchRequest &request, const List *keys)
    : request_(request), outline_(request.outline), facts_(request.facts()),
      removes_(removes_rows(request)), key_count_(list_length(keys)) {
    for (int column : each_int(keys))
        parts_.push_back({request.stored_columns()[column], outline_.definition(column)});
}

Node *GroupMerge::part_column(int position) const {
    const Node *model = parts_[position].pending;
    int32 typmod =
        exprTypmod(model) == exprTypmod(parts_[position].stored) ? exprTypmod(model) : -1;
    return as_node(makeVar(1, static_cast<AttrNumber>(position + 1), exprType(model), typmod,
                           exprCollation(model), 0));
}

Node *GroupMerge::part(const Part &wanted) {
    auto found = std::find_if(parts_.begin(), parts_.end(), [&](const Part &other) {
        return other.rows == wanted.rows && equal(other.stored, wanted.stored) &&
               equal(other.pending, wanted.pending);
    });
    if (found == parts_.end())
        found = parts_.insert(found, wanted);
    return part_column(static_cast<int>(found - parts_.begin()));
}

Node *GroupMerge::is_stored() {
    return part({bool_const(true), bool_const(false)});
}

Node *GroupMerge::has_rows(Part::Rows rows) {
    Node *count = part({int8_const(0), as_node(aggregate(F_COUNT_, nullptr)), rows});
    return as_node(aggregate(F_BOOL_OR, is_positive(count)));
}

GroupMerge::Totals GroupMerge::totals(const Aggref *call, int column) {
    Node *stored = request_.stored_columns()[column];
    Node *kept = part({stored, as_node(call), removes_ ? Part::Rows::Added : Part::Rows::All});
    if (!removes_)
        return {combine(call, kept), nullptr, nullptr, nullptr};
    Node *removed = part({null_like(stored), as_node(call), Part::Rows::Removed});
    return {combine(call, kept), combine(call, kept, is_stored()),
            combine(call, kept, negated(is_stored())), combine(call, removed)};
}

void GroupMerge::doubt_if(List *conditions) {
    doubts_ = list_append_unique(doubts_, all_true(conditions));
}

void GroupMerge::doubt_after_any(Node *removal) {
    doubt_if(list_of(removal));
    doubts_often_ = true;
}

// For a type that can overflow, as stored + added may where the result does not.
Node *GroupMerge::subtract_then_add(const Aggref *sum, const Totals &sums) {
    Node *left = infix(sums.stored, "-", sums.removed);
    if (is_float(sum)) { // it would not undo the addition
        doubt_after_any(is_set(sums.removed));
        left = null_like(left);
    } else if (sum->aggtype == INTERVALOID && !request_.repair.all_finite) {
        Node *finite = call(F_ISFINITE_INTERVAL, list_of(sums.stored));
        doubt_if(list_of(is_set(sums.removed), unless(finite)));
        left = case_when(finite, left);
    }
    left = case_when(is_set(sums.removed), left, sums.stored);
    return coalesce(infix(left, "+", sums.added), coalesce(left, sums.added));
}

Node *GroupMerge::add_then_subtract(const Aggref *sum, const Totals &sums) {
    if (Node *exact = subtraction_is_exact(sum, sums.all, sums.added, sums.removed,
                                           request_.repair.all_finite))
        doubt_if(list_of(is_set(sums.removed), unless(exact)));
    return coalesce(infix(sums.all, "-", sums.removed), sums.all);
}

Node *GroupMerge::subtract_sum(const Aggref *sum, const Totals &sums) {
    bool roomy = sum->aggtype == INT8OID || sum->aggtype == NUMERICOID;
    Node *rest = roomy ? add_then_subtract(sum, sums) : subtract_then_add(sum, sums);
    if (is_float(sum))
        return rest;

    // The sum of nothing is NULL, not 0.
    if (int count = outline_.count_column(aggregate_argument(sum), sum->aggfilter, facts_))
        return case_when(is_positive(column_value(count)), rest);
    Node *cancels = equals(roomy ? sums.all : sums.stored, sums.removed);
    doubt_if(list_of(cancels, null_test(IS_NULL, sums.added)));
    signs_of_life_ = lappend(signs_of_life_, negated(cancels));
    return rest;
}

// A minimum or maximum stands unless a removed row had it, and no added one does.
Node *GroupMerge::subtract_extreme(const Aggref *call, const Totals &extremes) {
    Node *was_removed =
        is_extremum(call->aggfnoid) ? equals(extremes.all, extremes.removed) : nullptr;
    if (was_removed == nullptr) {
        doubt_after_any(is_set(extremes.removed));
        return extremes.all;
    }
    List *doubt = list_of(was_removed);
    if (equal_is_identical(aggregate_argument(call)))
        doubt = lappend(doubt, unless(equals(extremes.all, extremes.added)));
    doubt_if(doubt);
    signs_of_life_ = lappend(signs_of_life_, negated(was_removed));
    return extremes.all;
}

Node *GroupMerge::column_value(int column) {
    auto *stored = as<Aggref>(outline_.definition(column));
    Totals values = totals(stored, column);
    if (!removes_)
        return values.all;
    switch (aggregate_kind(stored)) {
    case AggregateKind::Count: {
        Node *rest = call(F_INT8MI, list_of(values.all, values.removed));
        signs_of_life_ = lappend(signs_of_life_, is_positive(rest));
        return rest;
    }
    case AggregateKind::Sum:
        return subtract_sum(stored, values);
    default:
        return subtract_extreme(stored, values);
    }
}

// As the server's own final functions divide.
Node *GroupMerge::average(const Aggref *mean) {
    Node *argument = aggregate_argument(mean);
    if (mean->aggtype != NUMERICOID || mean->aggdistinct != NIL)
        return nullptr;
    int count = outline_.count_column(argument, mean->aggfilter, facts_);
    Node *sum = aggregate_value(
        aggregate(sum_function(exprType(argument)), argument, as_node(mean->aggfilter)));
    if (count == 0 || sum == nullptr)
        return nullptr;
    return call(F_NUMERIC_DIV,
                list_of(cast_to(NUMERICOID, sum), cast_to(NUMERICOID, column_value(count))));
}

Node *GroupMerge::aggregate_value(const Aggref *call) {
    if (aggregate_kind(call) == AggregateKind::Average)
        return average(call);
    int column = outline_.find_column([&](const Node *stored) { return equal(stored, call); });
    if (column == 0 || roll_up(call, null_like(as_node(call))) == nullptr)
        return nullptr;
    return column_value(column);
}

Node *GroupMerge::compute(Node *expression) {
    for (int position = 0; position < key_count_; position++)
        if (equal(expression, parts_[position].pending))
            return part_column(position);
    if (auto *call = as<Aggref>(expression))
        return aggregate_value(call);
    bool complete = !is<Var>(expression) && !is<GroupingFunc>(expression);
    Node *result = map_children(expression, [&](Node *child) {
        Node *value = compute(child);
        complete &= value != nullptr;
        return value != nullptr ? value : child;
    });
    return complete ? result : nullptr;
}

Node *GroupMerge::is_present() {
    if (!removes_ || key_count_ == 0)
        return nullptr;
    if (int count = outline_.count_column(nullptr, nullptr, facts_))
        return is_positive(column_value(count));
    doubt_if(list_of(has_rows(Part::Rows::Removed), negated(has_rows(Part::Rows::Added)),
                     unless(any_true(signs_of_life_))));
    return nullptr;
}

Node *GroupMerge::is_in_doubt() {
    // The stored key may be the 1.50 of a removed row, where the remaining ones have 1.5.
    if (removes_ && !all_of(parts().first(key_count_),
                            [](const Part &key) { return equal_is_identical(key.pending); }))
        doubt_after_any(has_rows(Part::Rows::Removed));
    Node *present = is_present();
    List *reasons = NIL;
    if (doubts_ != NIL)
        reasons =
            list_of(present ? all_true(list_of(present, any_true(doubts_))) : any_true(doubts_));
    // HAVING may have hidden a group that has rows.
    if (outline_.query->havingQual != nullptr) {
        reasons = lappend(reasons, negated(as_node(aggregate(F_BOOL_OR, is_stored()))));
        doubts_often_ = true;
    }
    return reasons != NIL ? boolean_test(IS_TRUE, any_true(reasons)) : nullptr;
}

} // namespace mvrewrite
