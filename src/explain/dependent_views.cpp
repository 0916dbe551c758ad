#include "explain/dependent_views.h"

#include "pg/walk.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_rewrite.h"
}

namespace mvrewrite {
namespace {

// Visits the rows of a catalog that have these OIDs in the leading columns of an index.
template <class Form>
void for_each_row(Oid catalog, Oid index, std::initializer_list<std::pair<int, Oid>> conditions,
                  FunctionRef<void(const Form &)> visit) {
    SmallVector<ScanKeyData, 2> keys;
    for (auto [column, value] : conditions)
        ScanKeyInit(&keys.emplace_back(), static_cast<AttrNumber>(column), BTEqualStrategyNumber,
                    F_OIDEQ, ObjectIdGetDatum(value));
    Relation relation = table_open(catalog, AccessShareLock);
    SysScanDesc scan = systable_beginscan(relation, index, true, nullptr,
                                          static_cast<int>(keys.size()), keys.data());
    while (HeapTuple tuple = systable_getnext(scan))
        visit(*reinterpret_cast<const Form *>(GETSTRUCT(tuple)));
    systable_endscan(scan);
    table_close(relation, AccessShareLock);
}

// The relations that have a rule which names this one.
void for_each_reader(Oid relation, FunctionRef<void(Oid)> visit) {
    FlatSet<Oid> rules;
    for_each_row<FormData_pg_depend>(
        DependRelationId, DependReferenceIndexId,
        {{Anum_pg_depend_refclassid, RelationRelationId}, {Anum_pg_depend_refobjid, relation}},
        [&](const FormData_pg_depend &dependency) {
            if (dependency.classid == RewriteRelationId)
                rules.insert(dependency.objid);
        });
    for (Oid rule : rules)
        for_each_row<FormData_pg_rewrite>(RewriteRelationId, RewriteOidIndexId,
                                          {{Anum_pg_rewrite_oid, rule}},
                                          [&](const FormData_pg_rewrite &row) {
                                              if (row.ev_class != relation)
                                                  visit(row.ev_class);
                                          });
}

} // namespace

FlatSet<Oid> dependent_views(const Query *statement) {
    List *sources = NIL;
    any_node(statement, [&](Node *node) {
        auto *rte = as<RangeTblEntry>(node);
        if (rte != nullptr && rte->rtekind == RTE_RELATION && rte->relkind != RELKIND_VIEW)
            sources = list_append_unique_oid(sources, rte->relid);
        return false;
    });

    FlatSet<Oid> views;
    for (int i = 0; i < list_length(sources); i++)
        for_each_reader(nth_oid(sources, i), [&](Oid reader) {
            char kind = get_rel_relkind(reader);
            if (kind == RELKIND_MATVIEW)
                views.insert(reader);
            else if (kind == RELKIND_VIEW)
                sources = list_append_unique_oid(sources, reader);
        });
    return views;
}

} // namespace mvrewrite
