#include "knowledge/outputs.h"

#include "expr/identity.h"
#include "pg/normal_form.h"

extern "C" {
#include "access/transam.h"
#include "parser/parse_agg.h"
}

namespace mvrewrite {
namespace {

// A column without a value leaves no row for the others.
Columns settled(Columns columns) {
    if (std::ranges::any_of(columns, &Knowledge::is_bottom))
        std::ranges::fill(columns, Knowledge::bottom());
    return columns;
}

template <class Describe>
Columns outputs_of(const Query *query, Describe &&describe) {
    Columns columns;
    columns.reserve(list_length(query->targetList));
    for (const auto *output : each<TargetEntry>(query->targetList)) {
        if (output->resjunk)
            continue;
        columns.resize(output->resno, Knowledge::top());
        columns.back() = describe(output);
    }
    return settled(std::move(columns));
}

// A key is NULL in the sets that lack it, even if it is COALESCE(a, 0). Any other expression may
// contain a key, or turn into one when the planner folds it; and before 18 a constant key keeps its
// value.
Columns columns_of_grouping_sets(const Level &level) {
    const Query *query = level.query;
    List *sets = expand_grouping_sets(query->groupingSets, query->groupDistinct, -1);
    bool no_input = level.rows.has_no_rows();
    bool has_total = any_of(each<List>(sets), [](const List *set) { return set == NIL; });
    Facts groups = has_total ? level.rows.after_aggregation() : level.rows.after_grouping();
    return outputs_of(query, [&](const TargetEntry *output) {
        const Node *expression = as_node(output->expr);
        if (no_input && !has_total)
            return Knowledge::bottom();
        if (is<Aggref>(expression) || is<GroupingFunc>(expression))
            return groups.of(expression);
        auto groups_by_it = [&](const List *set) {
            return list_member_int(set, static_cast<int>(output->ressortgroupref));
        };
        if (no_input || !any_of(each<List>(sets), groups_by_it))
            return Knowledge::top();
        Knowledge key = level.rows.of(expression);
        return all_of(each<List>(sets), groups_by_it) ? key : join(key, Knowledge::null());
    });
}

Columns columns_of_rows(const Query *query, const Facts &rows) {
    if (rows.has_no_rows())
        return outputs_of(query, [](const TargetEntry *) { return Knowledge::bottom(); });
    Facts windowed = rows.after_windows(query->windowClause);
    return outputs_of(
        query, [&](const TargetEntry *output) { return windowed.of(as_node(output->expr)); });
}

class SetOperation {
public:
    SetOperation(const Query *query, FunctionRef<Columns(int)> arm) : query_(query), arm_(arm) {}

    Columns columns(const SetOperationStmt *step) const {
        check_stack_depth();
        Columns left = operand(step->larg, step);
        Columns right = operand(step->rarg, step);
        for (int i = 0; i < list_length(step->colTypes); i++) {
            if (step->op == SETOP_UNION) {
                left[i] = join(left[i], right[i]);
                continue;
            }
            // Of two equal rows either may be returned, even by EXCEPT ALL.
            Var *column = makeVar(1, 1, nth_oid(step->colTypes, i), nth_int(step->colTypmods, i),
                                  nth_oid(step->colCollations, i), 0);
            auto up_to_equality = [&](const Knowledge &known) {
                return equal_is_identical(as_node(column)) ? known : known.nullness();
            };
            left[i] = up_to_equality(left[i]);
            if (step->op == SETOP_INTERSECT && !left[i].is_error() && !right[i].is_error())
                left[i] = meet(left[i], up_to_equality(right[i]));
        }
        return settled(std::move(left));
    }

private:
    // The planner casts an operand's columns to the types of the step that reads it.
    Columns operand(const Node *node, const SetOperationStmt *reader) const {
        const auto *step = as<SetOperationStmt>(node);
        int index = step != nullptr ? 0 : as<RangeTblRef>(node)->rtindex;
        Columns result = step != nullptr ? columns(step) : arm_(index);
        result.resize(list_length(reader->colTypes), Knowledge::top());
        for (int i = 0; i < list_length(reader->colTypes); i++) {
            Oid from = step != nullptr ? nth_oid(step->colTypes, i) : output_type(index, i);
            Oid to = nth_oid(reader->colTypes, i);
            if (from == to || result[i].is_bottom())
                continue;
            bool built_in = from < FirstGenbkiObjectId && to < FirstGenbkiObjectId;
            result[i] = built_in ? result[i].nullness() : Knowledge::top();
        }
        return result;
    }

    Oid output_type(int index, int position) const {
        const Query *arm = rte_at(query_, index)->subquery;
        return exprType(as_node(nth<TargetEntry>(arm->targetList, position)->expr));
    }

    const Query *query_;
    FunctionRef<Columns(int)> arm_;
};

} // namespace

Facts groups_of(const Level &level) {
    bool always_has_rows = level.query->groupClause != NIL && level.query->groupingSets == NIL;
    return always_has_rows ? level.rows.after_grouping() : level.rows.after_aggregation();
}

Columns columns_of_select(const Level &level) {
    const Query *query = level.query;
    if (query->groupingSets != NIL)
        return columns_of_grouping_sets(level);
    if (!is_grouped(query))
        return columns_of_rows(query, level.rows);
    Facts groups = groups_of(level);
    groups.assume(query->havingQual);
    return columns_of_rows(query, groups);
}

Columns columns_of_values(const RangeTblEntry *rte) {
    Columns columns(list_length(rte->coltypes), Knowledge::bottom());
    Facts nothing;
    for (const List *row : each<List>(rte->values_lists))
        for (int i = 0; i < list_length(rte->coltypes); i++)
            columns[i] = join(columns[i], nothing.of(nth(row, i)));
    return columns;
}

Columns columns_of_set_operation(const Query *query, FunctionRef<Columns(int)> arm) {
    return SetOperation(query, arm).columns(as<SetOperationStmt>(query->setOperations));
}

} // namespace mvrewrite
