#include "readiness/family.h"

#include "pg/catalog_row.h"
#include "pg/list.h"
#include "readiness/triggers.h"

extern "C" {
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "common/hashfn.h"
}

namespace mvrewrite {
namespace {

struct Link {
    Oid parent;
    TransactionId xmin;
    bool is_detaching;
};

// In the order of their declaration.
SmallVector<Link, 2> links_above(Oid child) {
    SmallVector<Link, 2> links;
    for_each_catalog_row(InheritsRelationId, InheritsRelidSeqnoIndexId, Anum_pg_inherits_inhrelid,
                         child, [&](HeapTuple tuple) {
                             const auto &row = form_of<FormData_pg_inherits>(tuple);
                             links.push_back({row.inhparent,
                                              HeapTupleHeaderGetRawXmin(tuple->t_data),
                                              row.inhdetachpending});
                         });
    return links;
}

const char *why_untrackable(const FormData_pg_class &relation) {
    if (relation.relkind == RELKIND_FOREIGN_TABLE)
        return "a foreign table";
    if (relation.relpersistence == RELPERSISTENCE_TEMP)
        return "a temporary table";
    if (relation.relkind == RELKIND_PARTITIONED_TABLE)
        return nullptr;
    if (relation.relpersistence == RELPERSISTENCE_UNLOGGED)
        return "an unlogged table";
    return relation.relam != HEAP_TABLE_AM_OID ? "not a heap table" : nullptr;
}

// Adds the relation and its ancestors. Returns nothing if it is gone.
std::optional<Member> add_member(Family &family, Oid relation) {
    check_stack_depth();
    if (auto known = family.members.find(relation); known != family.members.end())
        return known->second;
    family.watch.add(relation);
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    if (!row)
        return std::nullopt;
    Member member = {.relation = relation,
                     .parent = InvalidOid,
                     .tree = row->reltype,
                     .kind = row->relkind,
                     .depth = 0,
                     .filenode = OidIsValid(row->relfilenode) ? row->relfilenode : relation,
                     .ancestry = 0,
                     .triggers = 1,
                     .has_own_triggers = true,
                     .is_temporary = row->relpersistence == RELPERSISTENCE_TEMP,
                     .is_detaching = false,
                     .is_inside = false,
                     .untrackable = why_untrackable(*row)};
    bool all_sound = true;
    for (const Link &link : links_above(relation)) {
        auto parent = add_member(family, link.parent);
        if (!parent)
            continue;
        if (!OidIsValid(member.parent)) {
            member.parent = link.parent;
            member.tree = parent->tree;
        }
        uint64 step = hash_combine64(murmurhash32(link.parent), murmurhash32(link.xmin));
        member.ancestry = hash_combine64(member.ancestry + parent->ancestry, step) | 1;
        member.triggers = hash_combine64(member.triggers, parent->triggers);
        member.is_detaching |= link.is_detaching || parent->is_detaching;
        member.depth = Max(member.depth, parent->depth + 1);
        all_sound &= parent->triggers != 0;
    }
    // One transaction can attach a partition twice, with other bounds and the same xmin.
    if (const char *bound = cached_text(RELOID, relation, Anum_pg_class_relpartbound))
        member.ancestry =
            hash_combine64(member.ancestry, string_hash(bound, strlen(bound) + 1)) | 1;
    if (member.needs_triggers()) {
        uint64 own = tracking_triggers_hash(relation, member.kind, member.tree);
        member.has_own_triggers = own != 0;
        member.triggers = hash_combine64(member.triggers, own);
    }
    member.triggers = all_sound && member.has_own_triggers ? member.triggers | 1 : 0;
    family.members.emplace(relation, member);
    return member;
}

void add_descendants(Family &family, Oid relation) {
    check_stack_depth();
    CHECK_FOR_INTERRUPTS();
    auto member = add_member(family, relation);
    if (!member || member->is_inside)
        return;
    family.members.find(relation)->second.is_inside = true;
    List *children = NIL;
    for_each_catalog_row(InheritsRelationId, InheritsParentIndexId, Anum_pg_inherits_inhparent,
                         relation, [&](HeapTuple tuple) {
                             children = lappend_oid(children,
                                                    form_of<FormData_pg_inherits>(tuple).inhrelid);
                         });
    for (Oid child : each_oid(children))
        add_descendants(family, child);
}

} // namespace

const Family &family_of(Oid table) {
    static OidCache<Family> families;
    MemoryContext caller = CurrentMemoryContext;
    return *families.get(table, [&](Family &family) {
        in_context(caller, [&] { add_descendants(family, table); });
    });
}

List *with_ancestors(Oid relation) {
    List *relations = lappend_oid(NIL, relation);
    for (int i = 0; i < list_length(relations); i++)
        for (const Link &link : links_above(nth_oid(relations, i)))
            relations = list_append_unique_oid(relations, link.parent);
    return relations;
}

} // namespace mvrewrite
