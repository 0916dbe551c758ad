#include "explain/dependent_views.h"

#include "pg/catalog_row.h"
#include "pg/walk.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_rewrite.h"
}

namespace mvrewrite {
namespace {

FlatSet<Oid> rules_that_name(Oid relation) {
    std::array<ScanKeyData, 2> keys{};
    ScanKeyInit(&keys.front(), Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(RelationRelationId));
    ScanKeyInit(&keys.back(), Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(relation));
    Relation catalog = table_open(DependRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, DependReferenceIndexId, true, nullptr,
                                          keys.size(), keys.data());
    FlatSet<Oid> rules;
    while (HeapTuple row = systable_getnext(scan))
        if (const auto &dependency = form_of<FormData_pg_depend>(row);
            dependency.classid == RewriteRelationId)
            rules.insert(dependency.objid);
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return rules;
}

void for_each_reader(Oid relation, FunctionRef<void(Oid)> visit) {
    auto visit_owner = [&](HeapTuple rule) {
        if (Oid reader = form_of<FormData_pg_rewrite>(rule).ev_class; reader != relation)
            visit(reader);
    };
    for (Oid rule : rules_that_name(relation))
        for_each_catalog_row(RewriteRelationId, RewriteOidIndexId, Anum_pg_rewrite_oid, rule,
                             visit_owner);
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
