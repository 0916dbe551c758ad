#include "match/same_joins.h"

#include "match/full_chain.h"

namespace mvrewrite {
namespace {

struct JoinComparison {
    const List *range_table;
    Bitmapset *different = nullptr;

    bool differ(Bitmapset *tables) {
        different = tables;
        return false;
    }

    bool equivalent(const Nest *a, const Nest *b, const Rows &context) const {
        return context.with(a, range_table).imply_all(b->conditions) &&
               context.with(b, range_table).imply_all(a->conditions);
    }

    bool same_nest(const Nest *wanted, const Nest *held, const Rows &context) {
        return same_joins(wanted, held,
                          inner_nests(wanted) ? context.settled_by(wanted, range_table)
                                              : context) &&
               (equivalent(wanted, held, context) || differ(all_tables(held)));
    }

    bool same_full_join(const FullJoin *wanted_join, const FullJoin *held_join) {
        FullChain wanted = chain_of(wanted_join);
        FullChain held = chain_of(held_join);
        auto same_input = [&](Nest *input) {
            const Nest *other = partner(wanted.inputs, input);
            return other != nullptr && same_nest(other, input, {});
        };
        auto same_link = [&](FullJoin *link) {
            const FullJoin *other = partner(wanted.links, link);
            Nest on_wanted{.conditions = other ? other->conditions : NIL};
            Nest on_held{.conditions = link->conditions};
            return other && equivalent(&on_wanted, &on_held,
                                       Rows()
                                           .settled_by(other->sides[0], range_table)
                                           .settled_by(other->sides[1], range_table));
        };
        return (all_of(each<Nest>(held.inputs), same_input) &&
                all_of(each<FullJoin>(held.links), same_link)) ||
               differ(all_tables(held_join));
    }

    bool same_joins(const Nest *wanted, const Nest *held, const Rows &context) {
        check_stack_depth();
        if (!bms_equal(wanted->tables, held->tables) ||
            !bms_equal(all_tables(wanted), all_tables(held)))
            return differ(bms_nonempty_difference(held->tables, wanted->tables)
                              ? bms_difference(held->tables, wanted->tables)
                              : all_tables(held));
        return all_of(each<Nest>(held->padded),
                      [&](Nest *padded) {
                          const Nest *other = partner(wanted->padded, padded);
                          return other ? same_nest(other, padded, context)
                                       : differ(all_tables(padded));
                      }) &&
               all_of(each<FullJoin>(held->full_joins), [&](FullJoin *full) {
                   const FullJoin *other = partner(wanted->full_joins, full);
                   return other ? same_full_join(other, full) : differ(all_tables(full));
               });
    }
};

} // namespace

Bitmapset *first_difference(const Nest *wanted, const Nest *held, const Rows &wanted_rows,
                            const List *range_table) {
    JoinComparison comparison{range_table};
    return comparison.same_joins(wanted, held, wanted_rows) ? nullptr : comparison.different;
}

} // namespace mvrewrite
