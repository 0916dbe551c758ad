#include "block/lossless.h"

#include "block/determined.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "expr/guard.h"
#include "expr/same.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool reads(const void *tree, int table) {
    return any_var(tree, [&](Var *var) { return var->varno == table; });
}

Node *substituted(Node *expression, const List *columns, const List *stand_ins) {
    return map_vars(expression, [&](Var *var) -> Node * {
        for (int i = 0; i < list_length(columns); i++)
            if (same(var, nth(columns, i)))
                return nth(stand_ins, i);
        return nullptr;
    });
}

Node *equality_between(const List *conditions, const Var *a, const Var *b) {
    for (Node *condition : each(conditions))
        if (auto test = as_comparison(condition); test && test->strategy == BTEqualStrategyNumber &&
                                                  test->collation == b->varcollid &&
                                                  ((same(test->left, a) && same(test->right, b)) ||
                                                   (same(test->left, b) && same(test->right, a))))
            return condition;
    return nullptr;
}

bool identical_by(const List *conditions, const Node *a, const Node *b) {
    Equivalences classes(
        filtered(conditions, [](Node *condition) { return is<OpExpr>(condition); }));
    return same(a, b, &classes);
}

bool is_single_table(const Nest *nest) {
    return bms_num_members(nest->tables) == 1 && nest->full_joins == NIL && nest->padded == NIL;
}

} // namespace

Nest *LosslessJoins::parent_of(const Nest *nest) const {
    Nest *found = nullptr;
    for_each_nest(
        joins_, [&](Nest *other) { found = list_member_ptr(other->padded, nest) ? other : found; });
    return found;
}

bool LosslessJoins::any_reference(const Nest *nest, int table,
                                  FunctionRef<bool(const Reference &)> accept) const {
    const RangeTblEntry *target = entry(table);
    if (target->rtekind != RTE_RELATION || !target->inh || target->tablesample ||
        target->securityQuals)
        return false;
    for (int from : members(bms_del_member(tables_in(nest->conditions), table))) {
        for (const ForeignKey &key : constraints_of(entry(from)).foreign_keys) {
            if (key.referenced != target->relid)
                continue;
            Reference reference{.from = from};
            int position = 0;
            bool joined = all_of(each_int(key.columns), [&](int number) {
                Var *column = column_of(range_table_, from, number);
                Var *referenced =
                    column_of(range_table_, table, nth_int(key.referenced_columns, position++));
                reference.columns = lappend(reference.columns, column);
                reference.keys = lappend(reference.keys, referenced);
                Node *equality = equality_between(nest->conditions, column, referenced);
                if (equality != nullptr)
                    reference.equalities = lappend(reference.equalities, equality);
                return equality ||
                       identical_by(nest->conditions, as_node(column), as_node(referenced));
            });
            if (joined && accept(reference))
                return true;
        }
    }
    return false;
}

void LosslessJoins::rely_on(int from, int to) {
    for (int table : {from, to})
        add_guard(guards_, {.kind = GuardKind::ForeignKey, .relation = entry(table)->relid});
}

bool LosslessJoins::drop_padded(Nest *nest, bool repeats_matter) {
    Nest *parent = parent_of(nest);
    Bitmapset *tables = all_tables(nest);
    if (parent == nullptr ||
        bms_overlap(tables_in(list_difference_ptr(all_conditions(joins_), all_conditions(nest))),
                    tables))
        return false;
    List *outside =
        filtered<Var>(pull_vars_of_level(as_node(nest->conditions), 0),
                      [&](const Var *var) { return !bms_is_member(var->varno, tables); });
    Determined partner(range_table_, outside);
    Facts facts;
    add_facts(facts, nest, range_table_);
    partner.follow(nest, facts);
    if (repeats_matter && !partner.has_tables(tables))
        return false;
    parent->padded = list_delete_ptr(parent->padded, nest);
    return true;
}

bool LosslessJoins::drop_referenced(Nest *nest, int table) {
    if (bms_num_members(nest->tables) == 1)
        return false;
    return any_reference(nest, table, [&](const Reference &reference) {
        // In one nest the two are padded together, so the column can stand for the key everywhere.
        List *keys = NIL;
        List *stand_ins = NIL;
        for (int i = 0; i < list_length(reference.keys); i++) {
            Node *key = nth(reference.keys, i);
            Node *column = nth(reference.columns, i);
            if (bms_is_member(reference.from, nest->tables) && exprType(key) == exprType(column) &&
                identical_by(nest->conditions, key, column)) {
                keys = lappend(keys, key);
                stand_ins = lappend(stand_ins, column);
            }
        }
        auto remaining = [&](const List *conditions) {
            return mapped(
                list_difference_ptr(conditions, reference.equalities), [&](Node *condition) {
                    return reads(condition, table) ? substituted(condition, keys, stand_ins)
                                                   : condition;
                });
        };
        if (reads(remaining(all_conditions(joins_)), table))
            return false;
        for_each_condition_list(joins_,
                                [&](List *&conditions) { conditions = remaining(conditions); });
        nest->tables = bms_del_member(bms_copy(nest->tables), table);
        Facts facts;
        add_facts(facts, nest, range_table_);
        for (Node *column : each(reference.columns))
            if (!facts.never_null(column))
                nest->conditions = lappend(nest->conditions, null_test(IS_NOT_NULL, column));
        dropped_keys_ = list_concat(dropped_keys_, keys);
        stand_ins_ = list_concat(stand_ins_, stand_ins);
        rely_on(reference.from, table);
        return true;
    });
}

Bitmapset *LosslessJoins::drop(const Bitmapset *tables, bool repeats_matter) {
    Bitmapset *left = bms_copy(tables);
    for (int table = bms_next_member(left, -1); table >= 0;) {
        CHECK_FOR_INTERRUPTS();
        Nest *nest = nest_with(joins_, table);
        if ((bms_is_subset(all_tables(nest), left) && drop_padded(nest, repeats_matter)) ||
            drop_referenced(nest, table)) {
            left = bms_intersect(left, all_tables(joins_));
            table = -1; // one that it was in the way of may go now
        }
        table = bms_next_member(left, table);
    }
    return left;
}

Node *LosslessJoins::without_dropped_keys(Node *expression) const {
    // In the order of dropping, since a stand-in may have been dropped in its turn.
    for (int i = 0; i < list_length(dropped_keys_); i++)
        if (reads(expression, nth<Var>(dropped_keys_, i)->varno))
            expression = substituted(expression, list_of(nth(dropped_keys_, i)),
                                     list_of(nth(stand_ins_, i)));
    return expression;
}

bool LosslessJoins::tighten_one(Nest *nest, int table, bool by_conditions) {
    Nest *parent = parent_of(nest);
    if (parent == nullptr || !is_single_table(nest))
        return false;
    return any_reference(nest, table, [&](const Reference &reference) {
        Nest *home = nest_with(joins_, reference.from);
        Facts facts;
        Nest declared{home->tables};
        add_facts(facts, by_conditions ? home : &declared, range_table_);
        if (list_length(reference.equalities) != list_length(nest->conditions) ||
            !all_of(each(reference.columns),
                    [&](Node *column) { return facts.never_null(column); }))
            return false;
        parent->padded = list_delete_ptr(parent->padded, nest);
        home->tables = bms_union(home->tables, nest->tables);
        home->conditions = list_concat_copy(home->conditions, nest->conditions);
        rely_on(reference.from, table);
        return true;
    });
}

void LosslessJoins::tighten(const Bitmapset *tables, bool by_conditions) {
    for (bool progress = true; progress;) {
        progress = false;
        for (int table : members(bms_difference(tables, joins_->tables)))
            progress |= tighten_one(nest_with(joins_, table), table, by_conditions);
    }
}

} // namespace mvrewrite
