// A view's expressions in the query's numbering, given which of its tables is which.
#pragma once

#include "expr/same.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {

class PairedView {
public:
    explicit PairedView(const Pairing &pairing) : pairing_(pairing) {}

    int source() const { return list_length(pairing_.a->rtable) + 1; }

    // A table without a partner comes after the source.
    int number(int table) const {
        int partner = pairing_.entries[table].index;
        return partner != 0 ? partner : source() + table;
    }

    Node *renumbered(const Node *expression) const {
        if (expression == nullptr)
            return nullptr;
        Node *copy = deep_copy(expression);
        any_var(copy, [&](Var *var) {
            const Pairing::Entry &entry = pairing_.entries[var->varno];
            // A subquery's column that the query's subquery lacks equals nothing in the query.
            int column = entry.columns == NIL ? var->varattno
                         : var->varattno > 0  ? nth_int(entry.columns, var->varattno - 1)
                                              : 0;
            bool shared = column != 0 || rte_at(pairing_.b, var->varno)->rtekind == RTE_RELATION;
            var->varno = shared ? number(var->varno) : source() + var->varno;
            var->varnosyn = var->varno;
            var->varattnosyn = var->varattno =
                shared ? static_cast<AttrNumber>(column) : var->varattno;
            return false;
        });
        return copy;
    }

    Bitmapset *mapped() const {
        Bitmapset *tables = nullptr;
        for (const Pairing::Entry &entry : pairing_.entries)
            tables = entry.index != 0 ? bms_add_member(tables, entry.index) : tables;
        return tables;
    }

    List *range_table() const {
        List *entries = lappend(list_copy(pairing_.a->rtable), unused_rte());
        RangeTblEntry *unused = static_cast<RangeTblEntry *>(llast(entries));
        for (int table = 1; table <= list_length(pairing_.b->rtable); table++) {
            RangeTblEntry *rte = rte_at(pairing_.b, table);
            bool absent = pairing_.entries[table].index == 0 || rte->rtekind != RTE_RELATION;
            entries = lappend(entries, absent ? rte : unused);
        }
        return entries;
    }

private:
    const Pairing &pairing_;
};

} // namespace mvrewrite
