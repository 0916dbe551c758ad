#include "readiness/live/repair_plan.h"

namespace mvrewrite {

const PendingTable *Repair::pending_on(Oid table) const {
    for (const PendingTable &entry : pending)
        if (entry.table == table)
            return &entry;
    return nullptr;
}

Node *repair_to_node(const Repair &repair) {
    List *flags = list_make3_int(repair.all_finite, repair.constraints_hold,
                                 static_cast<int>(repair.partitioned));
    List *tables = NIL;
    for (const PendingTable &entry : repair.pending)
        tables = lappend(tables,
                         list_make3_int(static_cast<int>(entry.table), entry.deletes, entry.rows));
    return as_node(list_of(flags, tables, repair.changed_leaves, repair.with_gaps));
}

Repair repair_from_node(const Node *node) {
    const List *parts = as<List>(node);
    const List *flags = first<List>(parts);
    Repair repair;
    repair.all_finite = nth_int(flags, 0) != 0;
    repair.constraints_hold = nth_int(flags, 1) != 0;
    repair.partitioned = static_cast<Oid>(nth_int(flags, 2));
    for (const List *entry : each<List>(second<List>(parts)))
        repair.pending.push_back(
            {static_cast<Oid>(nth_int(entry, 0)), nth_int(entry, 1) != 0, nth_int(entry, 2)});
    repair.changed_leaves = nth<List>(parts, 2);
    repair.with_gaps = nth<List>(parts, 3);
    return repair;
}

} // namespace mvrewrite
