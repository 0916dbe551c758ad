// A join tree without its spelling. Inner joins commute with each other and with the left joins
// around them, so every tree comes down to nests:
//
//   a JOIN b ON p LEFT JOIN (c JOIN d ON q) ON r WHERE s    {a, b; p, s}
//                                                               padded {c, d; q, r}
//
// A nest's rows are the product of its tables and full joins, left-joined to each padded nest in
// turn on that nest's conditions, and then filtered by its own.
#pragma once

#include "knowledge/facts.h"

namespace mvrewrite {

struct Nest {
    Bitmapset *tables = nullptr; // range table indexes
    List *full_joins = NIL;      // FullJoin
    List *padded = NIL;          // Nest; one may refer to those before it
    List *conditions = NIL;
};

struct FullJoin {
    std::array<Nest *, 2> sides;
    List *conditions;
};

Nest *nest_of(const FromExpr *join_tree);
FromExpr *join_tree_of(const Nest *nest, int first_table = 0);

// Turns each outer join whose padded rows a condition rejects into an inner or a left join, and
// moves nested left joins as far out as they can go.
void normalise(Nest *nest);

// A copy with other table numbers and conditions.
Nest *copy_nest(const Nest *nest, FunctionRef<int(int)> renumber,
                FunctionRef<Node *(Node *)> change);
Nest *copy_nest(const Nest *nest);

// The nests directly inside this one: the sides of its full joins, and the padded ones.
List *inner_nests(const Nest *nest);
// The nest, this one or one inside it, that has the table among its own.
Nest *nest_with(const Nest *joins, int table);
// Every nest, outermost first, and every list of conditions in them.
void for_each_nest(Nest *nest, FunctionRef<void(Nest *)> visit);
void for_each_condition_list(Nest *nest, FunctionRef<void(List *&)> visit);

Bitmapset *all_tables(const Nest *nest);
Bitmapset *all_tables(const FullJoin *join);
List *all_conditions(const Nest *nest);

// What is known of a row in which these tables are all NULL.
Facts padding_of(const Bitmapset *tables);
bool rejects_padding(const List *conditions, const Bitmapset *tables);

// Adds what holds of the nest's rows.
void add_facts(Facts &facts, const Nest *nest, const List *range_table);

} // namespace mvrewrite
