#include "catalog/code_hash.h"

#include "catalog/source_names.h"
#include "catalog/text_search_hash.h"
#include "expr/function_traits.h"
#include "pg/catalog_row.h"
#include "pg/walk.h"

extern "C" {
#include "access/genam.h"
#include "access/nbtree.h"
#include "access/table.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_language.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_ts_config.h"
#include "common/hashfn.h"
#include "utils/catcache.h"
#include "utils/datum.h"
}

namespace mvrewrite {
namespace {

bool has_source_text(const FormData_pg_proc &function) {
    return function.prolang != INTERNALlanguageId && function.prolang != ClanguageId;
}

// Operators and casts in C are left out, or each new extension would count as a change.
bool is_written_out(Oid function) {
    const auto *row =
        function >= FirstNormalObjectId ? cached_row<FormData_pg_proc>(PROCOID, function) : nullptr;
    return row != nullptr && has_source_text(*row);
}

List *sort_keys_of(const Node *node) {
    if (auto *call = as<Aggref>(node))
        return list_concat_copy(call->aggorder, call->aggdistinct);
    auto *query = as<Query>(node);
    if (query == nullptr)
        return NIL;
    List *keys =
        list_concat(list_concat_copy(query->groupClause, query->sortClause), query->distinctClause);
    for (auto *window : each<WindowClause>(query->windowClause))
        keys = list_concat(list_concat(keys, window->partitionClause), window->orderClause);
    return keys;
}

// The rows of a syscache that have this first key.
template <class Form>
void for_each_with(SysCacheIdentifier cache, Datum key, FunctionRef<void(const Form &)> visit) {
    CatCList *rows = SearchSysCacheList1(cache, key);
    for (int i = 0; i < rows->n_members; i++)
        visit(form_of<Form>(&rows->members[i]->tuple));
    ReleaseSysCacheList(rows);
}

// The sum of a hash for each object, so the order in which they are met does not matter.
class Hasher {
public:
    explicit Hasher(Watch &watch) : watch_(watch) {}

    uint64 total() const { return total_; }
    void add_tree(const void *tree);

private:
    bool is_new(Oid catalog, Oid object) { return seen_.insert({catalog, object}).second; }
    void add(Oid object, uint64 part) { total_ += hash_combine64(murmurhash32(object), part); }
    void add_columns(SysCacheIdentifier cache, Oid object, std::initializer_list<int> columns);
    void add_function(Oid function);
    void add_call(Oid function, const List *arguments = NIL);
    void add_name(Oid object, Oid schema, const char *name);
    void add_objects_named(const char *name);
    void add_operators_named(const char *name);
    void add_casts();
    void add_stored_tree(const char *text);
    void add_plain_view(Oid relation);
    void add_checks(Oid type);
    void add_comparison(Oid operation);
    void add_source(const char *source);
    void add_attributes(Oid type, bool with_names);
    void add_row_shapes(Oid type);
    void add_type(Oid type);

    Watch &watch_;
    FlatSet<std::pair<Oid, Oid>> seen_;
    uint64 total_ = 0;
};

// The columns are all of variable length.
void Hasher::add_columns(SysCacheIdentifier cache, Oid object, std::initializer_list<int> columns) {
    HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(object));
    if (!HeapTupleIsValid(tuple))
        return;
    for (int column : columns) {
        bool is_null = false;
        Datum value = SysCacheGetAttr(cache, tuple, static_cast<AttrNumber>(column), &is_null);
        if (!is_null)
            add(object, hash_combine64(column, datum_image_hash(value, false, -1)));
    }
    ReleaseSysCache(tuple);
}

void Hasher::add_function(Oid function) {
    check_stack_depth();
    if (function < FirstNormalObjectId || !is_new(ProcedureRelationId, function))
        return;
    const auto *row = cached_row<FormData_pg_proc>(PROCOID, function);
    if (!row)
        return;
    add(function, hash_text(psprintf("%u %c %d %d", row->prolang, row->provolatile,
                                     row->proisstrict, row->prosecdef)));
    add_columns(PROCOID, function,
                {Anum_pg_proc_prosrc, Anum_pg_proc_probin, Anum_pg_proc_proconfig,
                 Anum_pg_proc_prosqlbody, Anum_pg_proc_proargdefaults});
    add_columns(AGGFNOID, function, {Anum_pg_aggregate_agginitval, Anum_pg_aggregate_aggminitval});
    uint64 parts = 0;
    for_each_support_function(function, [&](Oid part) {
        parts = hash_combine64(parts, part);
        add_function(part);
    });
    add(function, parts);
    for (AttrNumber column : {Anum_pg_proc_prosqlbody, Anum_pg_proc_proargdefaults})
        if (const char *tree = cached_text(PROCOID, function, column))
            add_stored_tree(tree);
    if (const char *source = cached_text(PROCOID, function, Anum_pg_proc_prosrc);
        has_source_text(*row) && source[0] != '\0')
        add_source(source);
}

// Unlike the view's own query, it has not had its plain views expanded.
void Hasher::add_stored_tree(const char *text) {
    const void *tree = stringToNode(text);
    add_tree(tree);
    any_node(tree, [&](Node *node) {
        if (auto *rte = as<RangeTblEntry>(node))
            add_plain_view(rte->relid);
        return false;
    });
}

void Hasher::add_plain_view(Oid relation) {
    if (get_rel_relkind(relation) != RELKIND_VIEW || !is_new(RewriteRelationId, relation))
        return;
    watch_.add(relation);
    for_each_catalog_row(RewriteRelationId, RewriteRelRulenameIndexId, Anum_pg_rewrite_ev_class,
                         relation, [&](HeapTuple rule) {
                             const char *action = TextDatumGetCString(
                                 catalog_value(RewriteRelationId, rule, Anum_pg_rewrite_ev_action));
                             add(relation, hash_text(action));
                             add_stored_tree(action);
                         });
}

// A new check on a domain makes a cast to it fail.
void Hasher::add_checks(Oid type) {
    const auto *row = cached_row<FormData_pg_type>(TYPEOID, type);
    if (row == nullptr || row->typtype != TYPTYPE_DOMAIN || !is_new(ConstraintRelationId, type))
        return;
    watch_.add_types();
    add(type, row->typnotnull);
    for_each_catalog_row(
        ConstraintRelationId, ConstraintTypidIndexId, Anum_pg_constraint_contypid, type,
        [&](HeapTuple check) { add(type, form_of<FormData_pg_constraint>(check).oid); });
    add_checks(row->typbasetype);
}

// Sorting calls the function of the operator's family, not the operator's own.
void Hasher::add_comparison(Oid operation) {
    if (operation >= FirstNormalObjectId)
        for_each_with<FormData_pg_amop>(
            AMOPOPID, ObjectIdGetDatum(operation), [&](const auto &use) {
                add_function(get_opfamily_proc(use.amopfamily, use.amoplefttype, use.amoprighttype,
                                               BTORDER_PROC));
            });
}

// A string finds the object by its name, so there a new name is a change.
void Hasher::add_name(Oid object, Oid schema, const char *name) {
    const char *schema_name = get_namespace_name(schema);
    if (object >= FirstNormalObjectId && schema_name != nullptr)
        add(object, hash_combine64(hash_text(schema_name), hash_text(name)));
}

// Row types of tables are left out, or an added column would count as a change.
void Hasher::add_objects_named(const char *name) {
    for_each_with<FormData_pg_proc>(PROCNAMEARGSNSP, CStringGetDatum(name),
                                    [&](const auto &function) {
                                        add_name(function.oid, function.pronamespace, name);
                                        add_call(function.oid);
                                    });
    for_each_with<FormData_pg_type>(TYPENAMENSP, CStringGetDatum(name), [&](const auto &type) {
        char kind = get_rel_relkind(type.typrelid);
        if (OidIsValid(type.typrelid) && kind != RELKIND_COMPOSITE_TYPE && kind != RELKIND_VIEW)
            return;
        add_name(type.oid, type.typnamespace, name);
        add_type(type.oid);
        add_checks(type.oid);
        add_plain_view(type.typrelid);
    });
}

void Hasher::add_operators_named(const char *name) {
    if (strcmp(name, "@@") == 0)
        add_call(F_TS_MATCH_TQ);
    for_each_with<FormData_pg_operator>(OPERNAMENSP, CStringGetDatum(name),
                                        [&](const auto &operation) {
                                            if (!is_written_out(operation.oprcode))
                                                return;
                                            add_name(operation.oid, operation.oprnamespace, name);
                                            add_function(operation.oprcode);
                                        });
}

// An implicit cast leaves no trace in the text.
void Hasher::add_casts() {
    Relation catalog = table_open(CastRelationId, AccessShareLock);
    ScanKeyData key;
    ScanKeyInit(&key, Anum_pg_cast_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
                ObjectIdGetDatum(FirstNormalObjectId));
    SysScanDesc scan = systable_beginscan(catalog, CastOidIndexId, true, nullptr, 1, &key);
    while (HeapTuple tuple = systable_getnext(scan)) {
        const auto &cast = form_of<FormData_pg_cast>(tuple);
        if (is_written_out(cast.castfunc)) {
            add(cast.oid, cast.castfunc);
            add_function(cast.castfunc);
        }
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
}

// Objects of every schema count.
void Hasher::add_source(const char *source) {
    watch_.add_types();
    for_each_name_in(source, [&](const char *name) { add_objects_named(name); });
    for_each_operator_in(source, [&](const char *name) { add_operators_named(name); });
    if (is_new(CastRelationId, InvalidOid))
        add_casts();
}

void Hasher::add_attributes(Oid type, bool with_names) {
    Oid relation = get_typ_typrelid(type);
    if (!OidIsValid(relation))
        return;
    watch_.add(relation);
    for_each_attribute(relation, [&](const FormData_pg_attribute &column) {
        add(type, hash_text(psprintf("%d %u %s", column.attnum, column.atttypid,
                                     with_names ? NameStr(column.attname) : "")));
    });
}

// Adding or dropping an attribute changes how stored rows compare, and whether they are null.
void Hasher::add_row_shapes(Oid type) {
    if (type < FirstNormalObjectId || !is_new(AttributeRelationId, type))
        return;
    add_attributes(type, false);
    for_each_inner_type(type, [&](Oid inner) { add_row_shapes(inner); });
}

void Hasher::add_type(Oid type) {
    if (type < FirstNormalObjectId || !is_new(TypeRelationId, type))
        return;
    add_attributes(type, true);
    if (type_is_enum(type)) {
        for_each_catalog_row(EnumRelationId, EnumTypIdLabelIndexId, Anum_pg_enum_enumtypid, type,
                             [&](HeapTuple tuple) {
                                 const auto &label = form_of<FormData_pg_enum>(tuple);
                                 add(label.oid, hash_text(NameStr(label.enumlabel)));
                             });
    }
    for_each_inner_type(type, [&](Oid inner) { add_type(inner); });
}

// `arguments` is NIL for a call in a body that is a string.
void Hasher::add_call(Oid function, const List *arguments) {
    add_function(function);
    if (!reads_text_search_catalogs(function))
        return;
    bool names_one = arguments != NIL && OidIsValid(named_search_configuration(first(arguments)));
    if (!names_one && is_new(TSConfigRelationId, InvalidOid))
        add(InvalidOid, text_search_hash());
}

void Hasher::add_tree(const void *tree) {
    bool prints_unknown_row = false;
    any_node(tree, [&](Node *node) {
        for_each_call(node, [&](Oid function, List *arguments) { add_call(function, arguments); });
        for_each_converted_type(node, [&](Oid type) {
            prints_unknown_row |= type == RECORDOID || type == RECORDARRAYOID;
            add_type(type);
        });
        add_row_shapes(source_type(node));
        if (auto *cast = as<CoerceToDomain>(node))
            add_checks(cast->resulttype);
        for (auto *key : each<SortGroupClause>(sort_keys_of(node)))
            add_comparison(key->sortop);
        if (auto *var = as<Var>(node); var != nullptr && var->varattno == InvalidAttrNumber)
            add_type(var->vartype);
        if (Oid named = named_search_configuration(node);
            OidIsValid(named) && is_new(TSConfigRelationId, named))
            add(named, search_configuration_hash(named));
        return false;
    });
    if (prints_unknown_row)
        any_node(tree, [&](Node *node) {
            add_type(source_type(node));
            return false;
        });
}

} // namespace

uint64 code_hash(const void *tree, Watch &watch) {
    watch.add_definitions();
    Hasher hasher(watch);
    hasher.add_tree(tree);
    return hasher.total();
}

uint64 hash_text(const char *text) {
    return hash_bytes_extended(reinterpret_cast<const unsigned char *>(text),
                               static_cast<int>(strlen(text)), 0);
}

} // namespace mvrewrite
