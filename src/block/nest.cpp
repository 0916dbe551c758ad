#include "block/nest.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"

extern "C" {
#include "optimizer/clauses.h"
}

namespace mvrewrite {
namespace {

void collect(const Node *node, Nest *nest);

Nest *new_nest(const Node *join_tree) {
    Nest *nest = make<Nest>();
    collect(join_tree, nest);
    return nest;
}

void collect(const Node *node, Nest *nest) {
    check_stack_depth();
    InnerJoin inner = inner_join_of(node);
    for (Node *item : each(inner.items)) {
        auto *join = as<JoinExpr>(item);
        if (join == nullptr) {
            nest->tables = bms_add_member(nest->tables, as<RangeTblRef>(item)->rtindex);
        } else if (join->jointype == JOIN_FULL) {
            nest->full_joins =
                lappend(nest->full_joins,
                        make<FullJoin>(std::array{new_nest(join->larg), new_nest(join->rarg)},
                                       conjuncts_of(join->quals)));
        } else {
            bool left = join->jointype == JOIN_LEFT;
            collect(left ? join->larg : join->rarg, nest);
            Nest *padded = new_nest(left ? join->rarg : join->larg);
            padded->conditions = list_concat(padded->conditions, conjuncts_of(join->quals));
            nest->padded = lappend(nest->padded, padded);
        }
    }
    nest->conditions = list_concat(nest->conditions, inner.conditions);
}

// Makes `inner` part of `nest`, with its padded nests from `position` on.
void absorb(Nest *nest, const Nest *inner, int position) {
    nest->tables = bms_union(nest->tables, inner->tables);
    nest->full_joins = list_concat(nest->full_joins, inner->full_joins);
    for (Nest *padded : each<Nest>(inner->padded))
        nest->padded = list_insert_nth(nest->padded, position++, padded);
    nest->conditions = list_concat_copy(inner->conditions, nest->conditions);
}

// Where the planner would keep the outer join, a condition that can fail never sees the rows that
// find no partner. Under an inner join it could be tested on the table's scan.
bool can_drop_padding(List *conditions, const Bitmapset *tables) {
    auto may_fail_on_them = [&](Node *condition) {
        return bms_overlap(tables_in(condition), tables) && may_raise_by_row(condition);
    };
    return rejects_padding(conditions, tables) &&
           (!any_of(each(conditions), may_fail_on_them) ||
            bms_overlap(find_nonnullable_rels(as_node(conditions)), tables));
}

bool reduce_one_join(Nest *nest) {
    for (int i = list_length(nest->padded) - 1; i >= 0; i--) {
        auto *padded = nth<Nest>(nest->padded, i);
        if (can_drop_padding(nest->conditions, all_tables(padded))) {
            nest->padded = list_delete_nth_cell(nest->padded, i);
            absorb(nest, padded, i);
            return true;
        }
    }
    for (auto *join : each<FullJoin>(nest->full_joins)) {
        for (int side : {0, 1}) {
            if (!can_drop_padding(nest->conditions, all_tables(join->sides.at(side))))
                continue;
            Nest *other = join->sides.at(1 - side);
            other->conditions = list_concat_copy(other->conditions, join->conditions);
            nest->full_joins = list_delete_ptr(nest->full_joins, join);
            nest->padded = lcons(other, nest->padded);
            absorb(nest, join->sides.at(side), 0);
            return true;
        }
    }
    return false;
}

// a LEFT JOIN (b LEFT JOIN c ON q) ON p  =  (a LEFT JOIN b ON p) LEFT JOIN c ON q
// if p does not read c and q rejects a padded b: ON c.x = coalesce(b.x, 0) would join c to it.
// Takes such nests out of `inner`, given the further conditions that it is joined on.
List *take_movable(Nest *inner, const List *joined_on) {
    List *moved = NIL;
    Bitmapset *read = tables_in(list_concat_copy(inner->conditions, joined_on));
    for (int i = list_length(inner->padded) - 1; i >= 0; i--) {
        auto *padded = nth<Nest>(inner->padded, i);
        Bitmapset *own = all_tables(padded);
        if (!bms_overlap(read, own) &&
            rejects_padding(padded->conditions, bms_difference(all_tables(inner), own))) {
            inner->padded = list_delete_nth_cell(inner->padded, i);
            moved = lcons(padded, moved);
        } else {
            read = bms_join(read, tables_in(padded->conditions));
        }
    }
    return moved;
}

Node *join(JoinType type, Node *left, Node *right, List *conditions) {
    JoinExpr *result = makeNode(JoinExpr);
    result->jointype = type;
    result->larg = left;
    result->rarg = right;
    result->quals = where_clause(conditions);
    return as_node(result);
}

Node *as_item(FromExpr *from) {
    return list_length(from->fromlist) == 1 && from->quals == nullptr ? first(from->fromlist)
                                                                      : as_node(from);
}

} // namespace

Nest *nest_of(const FromExpr *join_tree) {
    Nest *nest = new_nest(as_node(join_tree));
    normalise(nest);
    return nest;
}

FromExpr *join_tree_of(const Nest *nest, int first_table) {
    check_stack_depth();
    List *items = NIL;
    for (int table : members(nest->tables))
        items = list_insert_nth(items, table == first_table ? 0 : list_length(items),
                                rte_reference(table));
    for (auto *full : each<FullJoin>(nest->full_joins))
        items = lappend(items, join(JOIN_FULL, as_item(join_tree_of(full->sides[0])),
                                    as_item(join_tree_of(full->sides[1])), full->conditions));
    for (auto *padded : each<Nest>(nest->padded)) {
        FromExpr *right = join_tree_of(padded);
        right->quals = nullptr;
        items = list_of(join(JOIN_LEFT, as_item(makeFromExpr(items, nullptr)), as_item(right),
                             padded->conditions));
    }
    return makeFromExpr(items, where_clause(nest->conditions));
}

void normalise(Nest *nest) {
    check_stack_depth();
    while (reduce_one_join(nest))
        CHECK_FOR_INTERRUPTS();
    List *padded = NIL;
    for (auto *full : each<FullJoin>(nest->full_joins)) {
        for (Nest *side : full->sides) {
            normalise(side);
            padded = list_concat(padded, take_movable(side, full->conditions));
        }
    }
    for (auto *inner : each<Nest>(nest->padded)) {
        normalise(inner);
        padded = list_concat(lappend(padded, inner), take_movable(inner, NIL));
    }
    nest->padded = padded;
}

Nest *copy_nest(const Nest *nest, FunctionRef<int(int)> renumber,
                FunctionRef<Node *(Node *)> change) {
    check_stack_depth();
    auto copy = [&](const Nest *inner) { return copy_nest(inner, renumber, change); };
    Nest *result = make<Nest>();
    for (int table : members(nest->tables))
        result->tables = bms_add_member(result->tables, renumber(table));
    result->full_joins = mapped<FullJoin>(nest->full_joins, [&](const FullJoin *full) {
        return make<FullJoin>(std::array{copy(full->sides[0]), copy(full->sides[1])},
                              mapped(full->conditions, change));
    });
    result->padded = mapped<Nest>(nest->padded, copy);
    result->conditions = mapped(nest->conditions, change);
    return result;
}

Nest *copy_nest(const Nest *nest) {
    return copy_nest(
        nest, [](int table) { return table; }, [](Node *condition) { return condition; });
}

List *inner_nests(const Nest *nest) {
    List *nests = NIL;
    for (auto *full : each<FullJoin>(nest->full_joins))
        nests = lappend(lappend(nests, full->sides[0]), full->sides[1]);
    return list_concat(nests, nest->padded);
}

void for_each_nest(Nest *nest, FunctionRef<void(Nest *)> visit) {
    check_stack_depth();
    visit(nest);
    for (Nest *inner : each<Nest>(inner_nests(nest)))
        for_each_nest(inner, visit);
}

Nest *nest_with(const Nest *joins, int table) {
    Nest *found = nullptr;
    for_each_nest(const_cast<Nest *>(joins),
                  [&](Nest *nest) { found = bms_is_member(table, nest->tables) ? nest : found; });
    return found;
}

void for_each_condition_list(Nest *nest, FunctionRef<void(List *&)> visit) {
    for_each_nest(nest, [&](Nest *part) {
        visit(part->conditions);
        for (auto *full : each<FullJoin>(part->full_joins))
            visit(full->conditions);
    });
}

Bitmapset *all_tables(const Nest *nest) {
    Bitmapset *tables = nullptr;
    for_each_nest(const_cast<Nest *>(nest),
                  [&](Nest *part) { tables = bms_add_members(tables, part->tables); });
    return tables;
}

Bitmapset *all_tables(const FullJoin *join) {
    return bms_join(all_tables(join->sides[0]), all_tables(join->sides[1]));
}

List *all_conditions(const Nest *nest) {
    List *conditions = NIL;
    for_each_condition_list(const_cast<Nest *>(nest),
                            [&](List *&own) { conditions = list_concat(conditions, own); });
    return conditions;
}

Facts padding_of(const Bitmapset *tables) {
    Facts facts;
    for (int table : members(tables))
        facts.add_padded(table);
    return facts;
}

bool rejects_padding(const List *conditions, const Bitmapset *tables) {
    Facts padding = padding_of(tables);
    return any_of(each(conditions), [&](Node *condition) {
        return bms_overlap(tables_in(condition), tables) && padding.never_true(condition);
    });
}

void add_facts(Facts &facts, const Nest *nest, const List *range_table) {
    for (int table : members(nest->tables))
        facts.add_source(table, nth<RangeTblEntry>(range_table, table - 1));
    for (Node *condition : each(nest->conditions))
        facts.assume(condition);
}

} // namespace mvrewrite
