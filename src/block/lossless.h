// Joins that neither lose nor repeat a row.
//
//   a LEFT JOIN b ON b.key = a.x  =  a                          if nothing else reads b
//   a JOIN b ON b.key = a.x       =  a WHERE a.x IS NOT NULL    if also a.x references b.key
//
// Not with a filter on b in the second: a JOIN b ON b.key = a.x AND b.open loses rows.
#pragma once

#include "block/nest.h"

namespace mvrewrite {

class LosslessJoins {
public:
    // Works on `joins` in place, and adds a guard for each foreign key that it relies on.
    LosslessJoins(Nest *joins, const List *range_table, List *&guards)
        : joins_(joins), range_table_(range_table), guards_(guards) {}

    // Removes as many of these tables as it can, and returns the others.
    // If repeats do not matter, any left join to them can go.
    Bitmapset *drop(const Bitmapset *tables, bool repeats_matter = true);
    // An expression with the key of each dropped table replaced by the column that references it.
    Node *without_dropped_keys(Node *expression) const;

    // Makes an inner join of each left join to one of these tables that a foreign key always
    // satisfies.
    // With `by_conditions`, a filter may be what keeps the foreign key from being NULL.
    void tighten(const Bitmapset *tables, bool by_conditions);

private:
    // A foreign key among a nest's conditions: the columns of each side, and the equalities.
    struct Reference {
        int from = 0;
        List *columns = NIL;
        List *keys = NIL;
        List *equalities = NIL;
    };

    const RangeTblEntry *entry(int table) const {
        return nth<RangeTblEntry>(range_table_, table - 1);
    }
    Nest *parent_of(const Nest *nest) const;
    bool any_reference(const Nest *nest, int table,
                       FunctionRef<bool(const Reference &)> accept) const;
    void rely_on(int from, int to);

    bool drop_padded(Nest *nest, bool repeats_matter);
    bool drop_referenced(Nest *nest, int table);
    bool tighten_one(Nest *nest, int table, bool by_conditions);

    Nest *joins_;
    const List *range_table_;
    List *&guards_;
    List *dropped_keys_ = NIL; // and, in step, what stands for each
    List *stand_ins_ = NIL;
};

} // namespace mvrewrite
