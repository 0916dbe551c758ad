#include "catalog/code_hash.h"

#include "catalog/text_search_hash.h"
#include "expr/function_traits.h"
#include "pg/catalog_row.h"
#include "pg/walk.h"

extern "C" {
#include "catalog/pg_aggregate.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_language.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_ts_config.h"
#include "common/hashfn.h"
#include "parser/scansup.h"
#include "utils/catcache.h"
#include "utils/datum.h"
}

namespace mvrewrite {
namespace {

bool is_name_part(char byte) {
    return isalnum(static_cast<unsigned char>(byte)) || byte == '_' || IS_HIGHBIT_SET(byte);
}

bool has_source_text(const FormData_pg_proc &function) {
    return function.prolang != INTERNALlanguageId && function.prolang != ClanguageId;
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
    void add_functions_named(const char *name);
    void add_callees(const char *source);
    void add_operators(const char *source);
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
            add_tree(stringToNode(tree));
    if (has_source_text(*row)) {
        const char *source = cached_text(PROCOID, function, Anum_pg_proc_prosrc);
        add_callees(source);
        add_operators(source);
    }
}

void Hasher::add_functions_named(const char *name) {
    CatCList *overloads = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
    for (int i = 0; i < overloads->n_members; i++)
        add_call(form_of<FormData_pg_proc>(&overloads->members[i]->tuple).oid);
    ReleaseSysCacheList(overloads);
}

// The server does not know what a body in a string calls. We take any name before a parenthesis,
// in every schema.
void Hasher::add_callees(const char *source) {
    for (const char *at = source; at != nullptr && (at = strchr(at, '(')) != nullptr; at++) {
        const char *end = at;
        while (end > source && scanner_isspace(end[-1]))
            end--;
        bool quoted = end > source && end[-1] == '"';
        end -= quoted ? 1 : 0;
        const char *start = end;
        while (start > source && (quoted ? start[-1] != '"' : is_name_part(start[-1])))
            start--;
        int length = static_cast<int>(end - start);
        char *name =
            quoted ? pnstrdup(start, length) : downcase_identifier(start, length, false, true);
        truncate_identifier(name, static_cast<int>(strlen(name)), false);
        add_functions_named(name);
    }
}

// Likewise any run of operator characters. Operators written in C are left out, or each new
// extension with an "=" would count as a change.
void Hasher::add_operators(const char *source) {
    constexpr const char *symbols = "+-*/<>=~!@#%^&|`?";
    for (const char *at = source; at != nullptr && (at = strpbrk(at, symbols)) != nullptr;) {
        size_t length = strspn(at, symbols);
        char *name = pnstrdup(at, Min(length, size_t{NAMEDATALEN - 1}));
        at += length;
        if (strcmp(name, "@@") == 0)
            add_call(F_TS_MATCH_TQ);
        CatCList *overloads = SearchSysCacheList1(OPERNAMENSP, CStringGetDatum(name));
        for (int i = 0; i < overloads->n_members; i++) {
            Oid function = form_of<FormData_pg_operator>(&overloads->members[i]->tuple).oprcode;
            const auto *row = function >= FirstNormalObjectId
                                  ? cached_row<FormData_pg_proc>(PROCOID, function)
                                  : nullptr;
            if (row != nullptr && has_source_text(*row))
                add_function(function);
        }
        ReleaseSysCacheList(overloads);
    }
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
