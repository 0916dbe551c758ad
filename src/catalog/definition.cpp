#include "catalog/definition.h"

#include "expr/constraints.h"
#include "expr/evaluate.h"
#include "expr/recorded_settings.h"
#include "pg/catalog_row.h"
#include "pg/relation_cache.h"
#include "pg/view_query.h"
#include "pg/walk.h"
#include "pipeline/draft.h"

namespace mvrewrite {
namespace {

// With what its constants were computed under: settings, and text search configurations.
struct Analysed {
    Definition definition;
    const char *setting_values;
    Watch *definitions;

    bool is_current() const {
        return definitions->holds() &&
               first_changed_setting(setting_values, definition.folded_settings) == nullptr;
    }
};

List *stored_columns(Oid view) {
    List *columns = NIL;
    for_each_attribute(view, [&](const FormData_pg_attribute &column) {
        columns = lappend(columns, makeVar(0, column.attnum, column.atttypid, column.atttypmod,
                                           column.attcollation, 0));
    });
    return columns;
}

const Analysed *load(Oid view, MemoryContext home, List *&relations) {
    auto *definitions = in_context(home, [] { return make<Watch>(); });
    definitions->add_definitions();
    relations = list_make1_oid(view);
    Query *query = view_query(view, &relations);
    const auto *row = cached_row<FormData_pg_class>(RELOID, view);
    List *columns = stored_columns(view);
    // Without a lock, the view may be dropped between any two reads of the catalogs.
    if (query == nullptr || row == nullptr ||
        list_length(columns) != count_nonjunk_tlist_entries(query->targetList))
        return nullptr;
    for_each_level(query, [&](Query *level) {
        for (auto *rte : each<RangeTblEntry>(level->rtable))
            if (rte->rtekind == RTE_RELATION)
                relations =
                    list_concat(lappend_oid(relations, rte->relid), constraints_of(rte).relations);
    });
    list_sort(relations, list_oid_cmp);
    list_deduplicate_oid(relations);
    // The analysis may fold away a call that read a setting when the view was filled.
    SettingSet settings = settings_read_by(query);
    settings_evaluated = 0;
    analyse_definition(query);
    SettingSet folded = settings_evaluated & settings;
    const char *setting_values = folded != 0 ? record_settings() : "";
    return in_context(home, [&] {
        query = deep_copy(query);
        return make<Analysed>(Definition{view, row->relowner, query, view_block(query),
                                         deep_copy(columns), list_copy(relations), settings,
                                         folded},
                              pstrdup(setting_values), definitions);
    });
}

} // namespace

const Definition *definition_of(Oid view) {
    static constinit RelationCache<Analysed> cache("mvrewrite definition", load);
    const Analysed *analysed = cache.get(view);
    if (analysed != nullptr && !analysed->is_current())
        analysed = cache.reload(view);
    return analysed != nullptr ? &analysed->definition : nullptr;
}

} // namespace mvrewrite
