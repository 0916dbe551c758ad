#include "refresh/leaves.h"

#include "pg/walk.h"
#include "readiness/family.h"

extern "C" {
#include "access/relation.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lockdefs.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

// An UPDATE does not name the generated columns that it changes.
ColumnMask with_sources(Relation relation, int column) {
    ColumnMask columns = column_bit(column);
    if (column > 0 && TupleDescAttr(RelationGetDescr(relation), column - 1)->attgenerated != '\0')
        any_var(build_column_default(relation, column), [&](const Var *var) {
            columns |= column_bit(var->varattno);
            return false;
        });
    return columns;
}

} // namespace

Vector<Leaf> current_leaves(const ViewInputs &inputs) {
    Vector<Leaf> leaves;
    for (const NamedTable &named : inputs.tables)
        for (const auto &[relation, member] : family_of(named.table).members)
            if (member.is_leaf() && (named.with_children || relation == named.table))
                leaves.push_back({relation, named.table, member.parent, member.depth, member.tree,
                                  member.is_detaching ? InvalidOid : member.filenode,
                                  member.ancestry, member.triggers, 0});
    std::ranges::sort(leaves, {},
                      [](const Leaf &leaf) { return std::pair(leaf.relation, leaf.table); });
    return leaves;
}

ColumnMask columns_read(const Leaf &leaf, const ViewInputs &inputs) {
    Relation relation = try_relation_open(leaf.relation, AccessShareLock);
    if (relation == nullptr)
        return all_columns;
    ColumnMask columns = 1;
    for (int column :
         members(std::ranges::find(inputs.tables, leaf.table, &NamedTable::table)->columns)) {
        if (column > 0 && leaf.relation != leaf.table)
            column = get_attnum(leaf.relation,
                                get_attname(leaf.table, static_cast<AttrNumber>(column), false));
        columns |= with_sources(relation, column);
    }
    relation_close(relation, NoLock);
    return columns;
}

} // namespace mvrewrite
