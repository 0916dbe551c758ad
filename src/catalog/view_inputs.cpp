#include "catalog/view_inputs.h"

#include "catalog/code_hash.h"
#include "catalog/event_triggers.h"
#include "catalog/installation.h"
#include "expr/function_traits.h"
#include "pg/catalog_row.h"
#include "pg/view_query.h"
#include "pg/walk.h"

extern "C" {
#include "catalog/pg_attrdef.h"
#include "common/hashfn.h"
#include "rewrite/rewriteHandler.h"
#include "utils/acl.h"
#include "utils/regproc.h"
#include "utils/rls.h"
#include "utils/ruleutils.h"
}

namespace mvrewrite {
namespace {

Oid owner_of(Oid relation) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, relation);
    return row ? row->relowner : InvalidOid;
}

NamedTable &entry_for(Vector<NamedTable> &tables, Oid table) {
    auto found = std::ranges::find(tables, table, &NamedTable::table);
    return found != tables.end() ? *found : tables.emplace_back(NamedTable{table, false, nullptr});
}

void collect_tables(Query *query, Vector<NamedTable> &tables) {
    for_each_level(query, [&](Query *level) {
        for (auto *rte : each<RangeTblEntry>(level->rtable))
            if (rte->rtekind == RTE_RELATION && rte->relkind != RELKIND_VIEW)
                entry_for(tables, rte->relid).with_children |= rte->inh;
        any_var(level, [&](Var *var) {
            const RangeTblEntry *rte = rte_at(level, var->varno);
            if (rte->rtekind == RTE_RELATION && var->varattno >= 0) {
                NamedTable &table = entry_for(tables, rte->relid);
                table.columns = bms_add_member(table.columns, var->varattno);
            }
            return false;
        });
    });
}

// Virtual generated columns are computed as they are read, by an expression that can be replaced.
List *virtual_columns(const Vector<NamedTable> &tables) {
    List *expressions = NIL;
    for (const NamedTable &named : tables) {
        for_each_attribute(named.table, [&](const FormData_pg_attribute &column) {
            bool is_virtual =
                column.attgenerated != '\0' && column.attgenerated != ATTRIBUTE_GENERATED_STORED;
            if (!is_virtual ||
                (!bms_is_member(column.attnum, named.columns) && !bms_is_member(0, named.columns)))
                return;
            for_each_catalog_row(
                AttrDefaultRelationId, AttrDefaultIndexId, Anum_pg_attrdef_adrelid, named.table,
                [&](HeapTuple row) {
                    if (form_of<FormData_pg_attrdef>(row).adnum == column.attnum)
                        expressions = lappend(
                            expressions, stringToNode(TextDatumGetCString(catalog_value(
                                             AttrDefaultRelationId, row, Anum_pg_attrdef_adbin))));
                });
        });
    }
    return expressions;
}

Reason explain_unrepeatable(Node *node) {
    const char *what = "reads a value";
    const char *fix = "move that part of the view into the queries";
    if (is<Var>(node)) {
        what = "reads a system column";
    } else if (is<Query>(node)) {
        what = "locks rows";
    } else if (IsA(node, TableSampleClause)) {
        what = "uses TABLESAMPLE";
    } else if (is<SQLValueFunction>(node)) {
        what = psprintf("uses %s", deparse_expression(node, NIL, false, false));
    } else if (auto *cast = as<CoerceViaIO>(node)) {
        what = psprintf("casts %s to %s", format_type_be(exprType(as_node(cast->arg))),
                        format_type_be(cast->resulttype));
        if (cast->resulttype == DATEOID || cast->resulttype == TIMESTAMPOID ||
            cast->resulttype == TIMESTAMPTZOID)
            fix = "use to_date() or to_timestamp(), which do not accept 'now' or 'today'";
    }
    for_each_call(node, [&](Oid function, List *) {
        what = psprintf("calls %s", format_procedure(function));
        if (function >= FirstNormalObjectId)
            fix = "declare the function IMMUTABLE if it is";
    });
    return {"not_deterministic",
            psprintf("the view %s, so its result can change while its tables do not", what), fix};
}

Reason why_not_a_source(Oid table, Oid owner) {
    const auto *row = cached_row<FormData_pg_class>(RELOID, table);
    if (!row)
        return {"unsupported_definition", "a table of the view is being dropped"};
    const char *name = qualified_name(table);
    if (table < FirstNormalObjectId || row->relkind == RELKIND_SEQUENCE ||
        row->relkind == RELKIND_TOASTVALUE || is_store(table))
        return {"untrackable_relation",
                psprintf("the view reads %s, whose changes cannot be tracked", name)};
    bool is_missing = false;
    if (pg_class_aclcheck_ext(table, owner, ACL_TRIGGER, &is_missing) == ACLCHECK_OK)
        return {};
    const char *role = GetUserNameFromId(owner, true);
    return {"owner_lacks_trigger",
            psprintf("the view's owner lacks the TRIGGER privilege on %s", name),
            role ? psprintf("GRANT TRIGGER ON %s TO %s", name, quote_identifier(role)) : nullptr};
}

void read_query(Query *query, ViewInputs &inputs, Watch &watch) {
    if (query == nullptr) {
        inputs.refusal = {"unsupported_definition", "the view's definition is not supported"};
        return;
    }
    collect_tables(query, inputs.tables);
    inputs.settings = settings_read_by(query);
    List *computed = virtual_columns(inputs.tables);
    EventTriggers triggers = event_triggers(watch);
    inputs.definition = inputs.code = code_hash(lcons(query, list_copy(computed)), watch) +
                                      hash_text(nodeToString(computed)) + triggers.version;
    if (Node *node = find_unrepeatable(query))
        inputs.refusal = explain_unrepeatable(node);
    else if (settings_read_by(computed) != 0)
        inputs.refusal = {"not_deterministic",
                          "the view reads a virtual generated column that depends on settings"};
    else if (inputs.tables.empty())
        inputs.refusal = {"no_tables", "the view reads no table"};
    else
        inputs.refusal = triggers.fault;
    for (const NamedTable &named : inputs.tables) {
        watch.add(named.table);
        if (!inputs.refusal)
            inputs.refusal = why_not_a_source(named.table, inputs.owner);
    }
}

} // namespace

ViewInputs inputs_of_view(Oid view, Watch &watch) {
    ViewInputs inputs;
    watch.add(view);
    inputs.owner = owner_of(view);
    // A plain view must be watched before it is read, and only reading finds it.
    Query *query = nullptr;
    for (int watched = -1; watched != list_length(inputs.plain_views);) {
        watched = list_length(inputs.plain_views);
        query = view_query(view, &inputs.plain_views);
        for (Oid plain : each_oid(inputs.plain_views))
            watch.add(plain);
    }
    read_query(query, inputs, watch);
    if (query != nullptr && inputs.plain_views != NIL)
        inputs.definition = hash_combine64(inputs.code, hash_text(nodeToString(query)));
    return inputs;
}

ViewInputs inputs_of_query(const Query *analyzed) {
    ViewInputs inputs;
    inputs.owner = GetUserId();
    auto *query = first<Query>(QueryRewrite(deep_copy(analyzed)));
    Watch unused;
    read_query(to_normal_form(query) ? query : nullptr, inputs, unused);
    return inputs;
}

// A plain view reads its tables as its own owner. We do not sort out which of them it reads.
bool is_under_row_security(const ViewInputs &inputs) {
    return any_of(inputs.tables, [&](const NamedTable &named) {
        auto applies = [&](Oid role) {
            return check_enable_rls(named.table, role, true) == RLS_ENABLED;
        };
        return applies(inputs.owner) || any_of(each_oid(inputs.plain_views),
                                               [&](Oid plain) { return applies(owner_of(plain)); });
    });
}

} // namespace mvrewrite
