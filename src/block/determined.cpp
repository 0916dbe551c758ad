#include "block/determined.h"

#include "expr/comparison.h"
#include "expr/constraints.h"
#include "expr/identity.h"
#include "expr/same.h"
#include "pg/walk.h"

namespace mvrewrite {

Var *column_of(const List *range_table, int table, int column) {
    Var *var = makeVar(table, static_cast<AttrNumber>(column), InvalidOid, -1, InvalidOid, 0);
    get_atttypetypmodcoll(nth<RangeTblEntry>(range_table, table - 1)->relid, var->varattno,
                          &var->vartype, &var->vartypmod, &var->varcollid);
    return var;
}

bool Determined::has(const Node *expression) const {
    return any_of(each(known_), [&](Node *known) { return same(known, expression); }) ||
           has_identical(expression);
}

// A function keeps values equal only if they are identical.
bool Determined::has_identical(const Node *expression) const {
    if (any_of(each(known_),
               [&](Node *known) { return same(known, expression) && equal_is_identical(known); }))
        return true;
    if (auto *var = as<Var>(expression))
        return var->varlevelsup > 0 || bms_is_member(var->varno, tables_);
    if (is<SubLink>(expression))
        return !any_var(expression, [&](Var *var) { return !bms_is_member(var->varno, tables_); });
    return !walk_children(expression, [&](Node *child) { return !has_identical(child); });
}

bool Determined::follow_equality(const Node *condition) {
    auto equality = as_comparison(condition);
    if (!equality || equality->strategy != BTEqualStrategyNumber ||
        exprCollation(equality->left) != equality->collation ||
        exprCollation(equality->right) != equality->collation)
        return false;
    bool has_left = has(equality->left);
    if (has_left == has(equality->right))
        return false;
    known_ = lappend(known_, has_left ? equality->right : equality->left);
    return true;
}

bool Determined::follow_key(int table, const Facts &facts) {
    auto pinned = [&](int column) {
        return any_of(each(known_), [&](Node *known) {
            auto *var = as<Var>(known);
            return var && var->varlevelsup == 0 && var->varno == table && var->varattno == column &&
                   facts.never_null(known);
        });
    };
    if (bms_is_member(table, tables_) ||
        !any_of(constraints_of(nth<RangeTblEntry>(range_table_, table - 1)).keys,
                [&](const UniqueKey &key) { return all_of(each_int(key.columns), pinned); }))
        return false;
    tables_ = bms_add_member(tables_, table);
    return true;
}

// The two rows find the same partner or none. The nest's equalities say nothing beyond that, since
// they do not hold in padded rows, and neither does a known column of it, which may be padding.
bool Determined::follow_padded(const Nest *padded, const Facts &facts) {
    Bitmapset *tables = all_tables(padded);
    if (has_tables(tables) || !all_of(each(padded->conditions), [&](Node *condition) {
            return !any_var(condition, [&](Var *var) {
                return !bms_is_member(var->varno, tables) && var->varlevelsup == 0 &&
                       !has(as_node(var));
            });
        }))
        return false;
    Determined inside(range_table_, filtered(known_, [&](Node *known) {
                          return !any_var(
                              known, [&](Var *var) { return bms_is_member(var->varno, tables); });
                      }));
    inside.tables_ = bms_difference(tables_, tables);
    Facts joined = facts;
    add_facts(joined, padded, range_table_);
    inside.follow(padded, joined);
    if (!inside.has_tables(tables))
        return false;
    tables_ = bms_add_members(tables_, tables);
    return true;
}

bool Determined::follow(const Nest *nest, const Facts &facts) {
    check_stack_depth();
    bool learnt = false;
    for (bool progress = true; progress; learnt |= progress) {
        CHECK_FOR_INTERRUPTS();
        progress = false;
        for (Node *condition : each(nest->conditions))
            progress |= follow_equality(condition);
        for (int table : members(nest->tables))
            progress |= follow_key(table, facts);
        for (auto *padded : each<Nest>(nest->padded))
            progress |= follow_padded(padded, facts);
    }
    return learnt;
}

} // namespace mvrewrite
