#include "rewrite/source/patch.h"

#include "pg/walk.h"

namespace mvrewrite {

RangeTblEntry *PatchRequest::table_entry(const RangeTblEntry *original) const {
    RangeTblEntry *entry = relation_rte(original->relid, outline.owner);
    entry->inh = original->inh;
    return entry;
}

Select PatchRequest::recomputed(Node *condition) const {
    Select definition{deep_copy(outline.query)};
    for_each_level(definition.query, [&](Query *level) {
        level->rtable = mapped<RangeTblEntry>(level->rtable, [&](RangeTblEntry *rte) {
            return rte->rtekind == RTE_RELATION ? table_entry(rte) : rte;
        });
    });
    definition.where(condition);
    Select result;
    result.returning(result.from(definition.query, "recomputed")[columns]);
    return result;
}

Select PatchRequest::stored(Node *condition) const {
    Select scan;
    scan.from(deep_copy(view));
    scan.where(condition);
    return scan;
}

Patch make_patch(const PatchRequest &request) {
    if (request.repair.pending.empty())
        return patch_partitions(request);
    return is_grouped(request.outline.query) ? patch_groups(request) : patch_rows(request);
}

} // namespace mvrewrite
