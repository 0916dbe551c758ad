#include "refresh/leaves.h"

#include "pg/walk.h"
#include "readiness/family.h"
#include "readiness/live/capture_triggers.h"

extern "C" {
#include "access/relation.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lockdefs.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

// An UPDATE does not name the generated columns that it changes.
Bitmapset *with_sources(Oid table, const Bitmapset *columns) {
    Bitmapset *all = bms_copy(columns);
    Relation relation = try_relation_open(table, AccessShareLock);
    if (relation == nullptr)
        return bms_make_singleton(InvalidAttrNumber);
    for (int column : members(columns))
        if (column > 0 &&
            TupleDescAttr(RelationGetDescr(relation), column - 1)->attgenerated != '\0')
            any_var(build_column_default(relation, column), [&](const Var *var) {
                all = bms_add_member(all, Max(var->varattno, InvalidAttrNumber));
                return false;
            });
    relation_close(relation, NoLock);
    return all;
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

// A stored column is generated as the leaf defines it, a virtual one as the named table does.
ColumnMask columns_read(const Leaf &leaf, const ViewInputs &inputs) {
    const Bitmapset *named =
        std::ranges::find(inputs.tables, leaf.table, &NamedTable::table)->columns;
    Bitmapset *own = nullptr;
    for (int column : members(with_sources(leaf.table, named)))
        own = bms_add_member(own,
                             column_in(leaf.relation, leaf.table, static_cast<AttrNumber>(column)));
    ColumnMask columns = 1;
    for (int column : members(with_sources(leaf.relation, own)))
        columns |= column_bit(column);
    return columns;
}

} // namespace mvrewrite
