// The patch of a view that does not group: its rows are a multiset, to which the changes add and
// from which they remove single copies.
#include "rewrite/source/delta.h"
#include "rewrite/source/key_match.h"

extern "C" {
#include "access/table.h"
#include "catalog/pg_index.h"
#include "utils/relcache.h"
#include "utils/typcache.h"
}

namespace mvrewrite {
namespace {

List *unique_index_columns(Oid view) {
    Relation relation = table_open(view, NoLock);
    List *columns = NIL;
    for (Oid index : each_oid(RelationGetIndexList(relation))) {
        HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
        if (!HeapTupleIsValid(tuple))
            continue;
        auto *form = reinterpret_cast<Form_pg_index>(GETSTRUCT(tuple));
        if (form->indisunique && columns == NIL)
            for (int i = 0; i < form->indnkeyatts; i++)
                if (form->indkey.values[i] > 0)
                    columns = list_append_unique_int(columns, form->indkey.values[i]);
        ReleaseSysCache(tuple);
    }
    table_close(relation, NoLock);
    return columns;
}

// The columns by which to find the stored rows that a change may concern. Any will do, since
// cancel_opposites() compares whole rows, and many are slow to plan.
List *lookup_columns(const PatchRequest &request) {
    List *unique = unique_index_columns(request.view->relid);
    List *columns = NIL;
    for (int column : each_int(unique != NIL ? unique : request.columns)) {
        const Node *definition = request.outline.definition(column);
        if (is_sortable(definition) &&
            OidIsValid(lookup_type_cache(exprType(definition), TYPECACHE_HASH_PROC)->hash_proc))
            columns = lappend_int(columns, column);
    }
    return list_truncate(columns, INDEX_MAX_KEYS);
}

// These columns of the changed rows, and whether each is removed.
Query *changed_rows(const PatchRequest &request, const List *columns, bool with_sign) {
    List *definitions = NIL;
    for (int column : each_int(columns))
        definitions = lappend(definitions, request.outline.definition(column));
    Select select;
    Delta delta(request, definitions, select);
    for (Node *filter : each(request.filters_by(columns)))
        select.where(delta.compute(filter));
    select.returning(as<List>(delta.compute(as_node(definitions))));
    return select.returning(with_sign ? list_of(delta.removed()) : NIL);
}

} // namespace

Patch patch_rows(const PatchRequest &request) {
    if (!removes_rows(request))
        return {bool_const(true), NIL, list_of(changed_rows(request, request.columns, false))};

    List *keys = lookup_columns(request);
    CommonTableExpr *changes =
        share(changed_rows(request, list_concat_copy(keys, request.columns), true), "pending rows");
    KeyList touched{changes, nullptr};
    Facts facts = request.facts();
    for (int i = 0; i < list_length(keys); i++)
        if (!facts.never_null(request.outline.definition(nth_int(keys, i))))
            touched.nullable = bms_add_member(touched.nullable, i);

    Source view = request.stored_columns();
    Patch patch{not_listed(touched, view[keys]), ways_to_be_listed(touched, view[keys])};
    Select signed_changes;
    List *parts = list_of(signed_changes.returning(
        list_copy_tail(signed_changes.from(changes).all(), list_length(keys))));
    for (Node *condition : each(patch.outdated))
        parts = lappend(parts, request.stored(condition).returning(
                                   lappend(view[request.columns], bool_const(false))));

    Select remaining;
    Source net = remaining.from(cancel_opposites(union_all(parts)), "remaining");
    patch.added =
        list_of(remaining.returning(list_truncate(net.all(), list_length(request.columns))));
    patch.shared = list_of(changes);
    return patch;
}

} // namespace mvrewrite
