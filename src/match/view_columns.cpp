#include "match/view_columns.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/fold.h"
#include "expr/identity.h"
#include "expr/time/arithmetic.h"
#include "knowledge/reduce.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool is_expression(const Node *node) {
    return !is<List>(node) && !is<TargetEntry>(node) && !is<CaseWhen>(node) &&
           !is<SortGroupClause>(node) && !is<RangeTblFunction>(node) && !IsA(node, TableFunc);
}

// The operand of a cast that loses nothing, or that raised an error in the refresh if it did.
Node *reversible_operand(const Node *definition) {
    if (auto *relabel = as<RelabelType>(definition))
        return as_node(relabel->arg);
    if (Node *narrow = widened_integer(definition))
        return narrow;
    auto *cast = as<FuncExpr>(definition);
    if (cast != nullptr && cast->funcid == F_NUMERIC_NUMERIC_INT4) {
        // A sum has the scale of its terms, which a typmod keeps in its lower half.
        auto *sum = as<Aggref>(first(cast->args));
        int32 terms =
            sum && sum->aggfnoid == F_SUM_NUMERIC ? exprTypmod(aggregate_argument(sum)) : -1;
        return terms >= 0 && exprTypmod(definition) >= 0 &&
                       static_cast<uint16>(terms) == static_cast<uint16>(exprTypmod(definition))
                   ? as_node(sum)
                   : nullptr;
    }
    Node *operand = cast && list_length(cast->args) == 1 ? first(cast->args) : nullptr;
    switch (operand ? cast->funcid : InvalidOid) {
    case F_TIMESTAMP_DATE:
    case F_INT4_INT8:
    case F_INT2_INT8:
    case F_INT2_INT4:
        return operand;
    case F_INT8_NUMERIC:
    case F_INT4_NUMERIC:
        return is<Aggref>(operand) && as<Aggref>(operand)->aggfnoid == F_SUM_INT8 ? operand
                                                                                  : nullptr;
    default:
        return nullptr;
    }
}

// Does the node treat its first operands alike if they are equal under their own collation?
bool respects_equality(const Node *node) {
    if (auto *test = as<NullTest>(node))
        return !test->argisrow;
    auto *op = as<OpExpr>(node);
    auto *list = as<ScalarArrayOpExpr>(node);
    const List *operands = op ? op->args : list ? list->args : NIL;
    return list_length(operands) == 2 &&
           ordering_of(op ? op->opno : list->opno, exprType(first(operands))).strategy != 0 &&
           all_of(each(operands), [&](Node *operand) {
               return is<Const>(operand) || exprCollation(operand) == exprInputCollation(node);
           });
}

// at >= d is at::date >= d, and so is <, for a date d. Not for a timestamptz: in some zones a day's
// first hour comes twice.
Node *compared_by_day(const Node *condition) {
    auto test = as_comparison(condition);
    if (test && exprType(test->left) == DATEOID)
        test = Comparison{test->right, test->left, commuted(test->strategy), test->family,
                          test->collation};
    if (!test || exprType(test->left) != TIMESTAMPOID || exprType(test->right) != DATEOID ||
        !contain_var_clause(test->right) ||
        (test->strategy != BTGreaterEqualStrategyNumber && test->strategy != BTLessStrategyNumber))
        return nullptr;
    return comparison(test->strategy, cast_to(DATEOID, test->left), test->right);
}

// A view by day serves any range of times, and is far smaller than one by the time itself.
Node *day_of_bounded_time(const Node *condition) {
    auto test = as_comparison(condition);
    if (!test || !is<Var>(test->left) || contain_var_clause(test->right) ||
        test->strategy == BTEqualStrategyNumber || test->strategy == not_equal_strategy)
        return nullptr;
    Oid type = exprType(test->left);
    return type == TIMESTAMPOID || type == TIMESTAMPTZOID
               ? call(type == TIMESTAMPOID ? F_DATE_TRUNC_TEXT_TIMESTAMP
                                           : F_DATE_TRUNC_TEXT_TIMESTAMPTZ,
                      list_of(chrono::text_const("day"), test->left))
               : nullptr;
}

} // namespace

ViewColumns::ViewColumns(const Alignment &alignment, const List *keys, const Bitmapset *fetched,
                         Assumptions &assumed)
    : alignment_(alignment), fetched_(fetched), assumed_(assumed) {
    for (const ViewColumn &column : alignment.columns)
        add(column.definition, column.value, keys);
    // With the padding gone, the analysis makes x of the query's coalesce(x, 0).
    if (alignment.request.view.block.joins->padded != NIL ||
        alignment.request.view.block.joins->full_joins != NIL) {
        Nest unfiltered{alignment.view_joins->tables}; // a remainder has rows outside the filter
        Rows held = Rows().with(&unfiltered, alignment.range_table);
        for (Key key : SmallVector<Key, 16>(keys_))
            if (Node *reduced = reduce(key.definition, {&held.facts()});
                reduced != key.definition && use(key.definition))
                keys_.push_back({{fold(reduced), key.value}, key.exact});
    }
    for (const Key &key : keys_)
        if (key.exact && is<Var>(key.value) &&
            (!alignment.is_padded() || is_null_when_padded(key.definition)))
            time_keys_.push_back({key.definition, as<Var>(key.value)});
    time_.emplace(alignment.request.view.view, time_keys(), alignment.request.view_zone,
                  alignment.request.time_ranges);
}

void ViewColumns::add(Node *definition, Node *value, const List *keys) {
    const Query *view = alignment_.request.view.query;
    bool is_key = list_member(keys, definition);
    if (is<Const>(definition) || (view->hasWindowFuncs && contain_windowfuncs(definition)))
        return;
    if (is_key) {
        keys_.push_back({{definition, value}, equal_is_identical(definition)});
    } else if (view->groupingSets != NIL) {
        // Anything else may read a key that this grouping set has nulled.
        if (contain_aggs_of_level(definition, 0) && !is<GroupingFunc>(definition) &&
            all_of(each(pull_var_clause(definition, PVC_INCLUDE_AGGREGATES)), is<Aggref>) &&
            !checkExprHasSubLink(definition))
            totals_.push_back({definition, value});
        else
            return;
    } else if (is<Aggref>(definition) || contain_aggs_of_level(definition, 0) ||
               any_of(each(keys), [&](Node *key) {
                   return !equal_is_identical(key) && any_var(key, [&](Var *var) {
                       return any_var(definition, [&](Var *other) { return same(var, other); });
                   });
               })) {
        totals_.push_back({definition, value});
    } else {
        keys_.push_back({{definition, value}, true});
    }
    if (Node *operand = reversible_operand(definition);
        operand && (!is_key || keys_.back().exact)) {
        Node *restored = labelled_like(
            operand, is<RelabelType>(definition) ? value : cast_to(exprType(operand), value));
        if (contain_aggs_of_level(operand, 0))
            totals_.push_back({operand, restored});
        else if (!keys_.empty() && keys_.back().definition == definition)
            keys_.push_back({{operand, restored}, true});
    }
}

bool ViewColumns::use(const Node *definition) const {
    const MatchRequest &request = alignment_.request;
    SettingSet settings =
        request.view.settings != 0 && !is<Var>(definition) ? settings_read_by(definition) : 0;
    if ((settings & request.changed_settings) != 0)
        return false;
    assumed_.settings |= settings;
    return true;
}

bool ViewColumns::is_null_when_padded(const Node *expression) const {
    return is<Var>(expression) ? alignment_.reads_mapped(expression)
                               : padding_of(alignment_.mapped).always_null(expression);
}

Node *ViewColumns::stored(Node *expression, const Scope &scope, bool any_equal) const {
    auto find = [&](const Equivalences *classes) -> Node * {
        for (const Key &key : keys_)
            if ((key.exact || any_equal) && same(expression, key.definition, classes) &&
                (!scope.padded || is_null_when_padded(expression)) && use(key.definition))
                return labelled_like(expression, key.value);
        return nullptr;
    };
    // The column itself is preferred to one that it is equal to, which would be as right.
    if (Node *itself = find(nullptr))
        return itself;
    bool may_be_equal =
        scope.classes->class_of(expression) != NIL || any_of(keys_, [&](const Key &key) {
            return !is<Var>(key.definition) && nodeTag(key.definition) == nodeTag(expression);
        });
    return may_be_equal ? find(scope.classes) : nullptr;
}

Node *ViewColumns::stored_total(const Node *expression, const Scope &scope) const {
    for (const ViewColumn &total : totals_)
        if (same(expression, total.definition, scope.classes) && use(total.definition))
            return labelled_like(expression, total.value);
    return nullptr;
}

Node *ViewColumns::compute_column(Var *column, const Scope &scope) const {
    if (Const *constant = scope.padded ? nullptr : scope.classes->constant_for(as_node(column)))
        return as_node(constant);
    return bms_is_member(column->varno, fetched_) ? as_node(column) : nullptr;
}

Node *ViewColumns::compute_parts(Node *expression, const Scope &scope) const {
    bool failed = false;
    Scope inside = scope;
    inside.is_filter = scope.is_filter && is_andclause(expression);
    auto part = [&](Node *child, bool any_equal) {
        Node *result = failed      ? child
                       : any_equal ? compute_equal(child, inside)
                                   : compute(child, inside);
        failed |= result == nullptr;
        return result != nullptr ? result : child;
    };
    Node *result = nullptr;
    if (is<Query>(expression)) {
        result = map_vars(expression, [&](Var *var) { return part(as_node(var), false); });
    } else {
        bool any_equal = respects_equality(expression);
        result = map_children(expression, [&](Node *child) {
            return any_equal && is<List>(child)
                       ? as_node(mapped(as<List>(child),
                                        [&](Node *operand) { return part(operand, true); }))
                       : part(child, any_equal);
        });
    }
    return failed ? nullptr : result;
}

// The view may store the opposite test; and all columns that only padding makes NULL are NULL
// together.
Node *ViewColumns::compute_test(Node *test, const Scope &scope) const {
    if (Node *opposite = is<OpExpr>(test) ? stored(negate_clause(test), scope, false) : nullptr)
        return as_node(make_notclause(as_expr(opposite)));
    if (Node *by_day = compared_by_day(test))
        return compute(by_day, scope);
    auto *padding = as<NullTest>(test);
    auto *column = padding && !padding->argisrow ? as<Var>(padding->arg) : nullptr;
    for (const Nest *nest : each<Nest>(column ? alignment_.view_joins->padded : NIL)) {
        if (!bms_is_member(column->varno, nest->tables))
            continue;
        Rows present = Rows().with(nest, alignment_.range_table);
        for (const Key &key : keys_)
            if (is<Var>(key.definition) &&
                bms_is_member(as<Var>(key.definition)->varno, nest->tables) &&
                present.never_null(as_node(column)) && present.never_null(key.definition))
                return null_test(padding->nulltesttype, key.value);
    }
    return nullptr;
}

Node *ViewColumns::compute(Node *expression, const Scope &scope) const {
    // As a child of a sublink, a Query is one level down.
    if (!alignment_.reads_mapped(is<Query>(expression) ? as_node(list_of(expression)) : expression))
        return expression;
    bool has_value = is_expression(expression) && !is<Query>(expression);
    if (Node *column = has_value ? stored(expression, scope, false) : nullptr)
        return column;
    if (auto *column = as<Var>(expression))
        return compute_column(column, scope);

    Assumptions before = assumed_;
    assumed_.guards = list_copy(assumed_.guards);
    if (Node *result = compute_parts(expression, scope))
        return result;
    assumed_ = before;
    if (Node *test = has_value && exprType(expression) == BOOLOID ? compute_test(expression, scope)
                                                                  : nullptr)
        return test;
    Node *result =
        has_value ? time_->compute(expression, assumed_.guards, !scope.is_filter) : nullptr;
    assumed_.techniques.add(Technique::time_bucket, result != nullptr);
    return result;
}

Node *ViewColumns::compute_equal(Node *expression, const Scope &scope) const {
    Node *exact = compute(expression, scope);
    return exact != nullptr ? exact : stored(expression, scope, true);
}

void ViewColumns::blame(Node *expression, const Scope &scope, Mismatch &mismatch) const {
    const MatchRequest &request = alignment_.request;
    auto worsen = [&](Obstacle obstacle) {
        mismatch.obstacle = std::min(mismatch.obstacle, obstacle);
    };
    if (request.changed_settings != 0 && any_at_level(expression, [&](Node *part) {
            return any_of(keys_, [&](const Key &key) {
                return !is<Var>(part) && same(part, key.definition);
            });
        })) {
        worsen(Obstacle::Setting);
        mismatch.word = request.changed_name;
        return;
    }
    for (Node *column : each(pull_vars_of_level(as_node(list_of(expression)), 0))) {
        column = as_node(flat_copy(as<Var>(column)));
        as<Var>(column)->varlevelsup = 0;
        if (compute(column, scope) != nullptr)
            continue;
        worsen(stored(column, scope, true) ? Obstacle::InexactKey : Obstacle::MissingColumn);
        Node *day = request.view.block.grouped ? day_of_bounded_time(expression) : nullptr;
        bool day_helps = day != nullptr &&
                         !any_of(keys_, [&](const Key &key) { return same(key.definition, day); });
        mismatch.subjects = list_append_unique(mismatch.subjects, day_helps ? day : column);
    }
}

} // namespace mvrewrite
