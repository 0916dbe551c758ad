#include "rewrite/source/patch.h"

#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "expr/identity.h"
#include "pg/entry_rights.h"
#include "pg/walk.h"
#include "readiness/live/capture_triggers.h"

namespace mvrewrite {
namespace {

// A subquery with the partitioned table's column numbers.
RangeTblEntry *leaves_entry(const PatchRequest &request, const List *leaves) {
    Oid table = request.repair.partitioned;
    auto width = static_cast<AttrNumber>(list_length(relation_rte(table)->eref->colnames));
    List *arms = NIL;
    for (Oid leaf : each_oid(leaves)) {
        Select arm;
        Source rows = arm.from(relation_rte(leaf, request.outline.owner));
        for (AttrNumber column = 1; column <= width; column++) {
            AttrNumber own = column_in(leaf, table, column);
            arm.returning(list_of(own != InvalidAttrNumber ? rows[own] : bool_const(false)));
        }
        arms = lappend(arms, arm.query);
    }
    return subquery_rte(union_all(arms), get_rel_name(table));
}

} // namespace

RangeTblEntry *PatchRequest::table_entry(const RangeTblEntry *original) const {
    RangeTblEntry *entry = relation_rte(original->relid, outline.owner);
    entry->inh = original->inh;
    required_rights(entry) = ACL_SELECT;
    return entry;
}

Select PatchRequest::recomputed(Node *condition, const List *leaves) const {
    Select definition{deep_copy(outline.query)};
    for_each_level(definition.query, [&](Query *level) {
        level->rtable = mapped<RangeTblEntry>(level->rtable, [&](RangeTblEntry *rte) {
            if (rte->rtekind != RTE_RELATION)
                return rte;
            return leaves != NIL && rte->relid == repair.partitioned ? leaves_entry(*this, leaves)
                                                                     : table_entry(rte);
        });
    });
    definition.where(condition);
    Select result;
    result.returning(result.from(definition.query, "recomputed")[columns]);
    return result;
}

List *PatchRequest::filters_by(const List *columns) const {
    List *usable = filtered(filters, [&](Node *filter) {
        auto test = as_comparison(filter);
        return !may_raise(filter) && !any_var(filter, [&](Var *column) {
            // A group passes or fails as a whole.
            bool is_compared =
                test && test->left == as_node(column) && test->collation == column->varcollid;
            return !list_member_int(columns, column->varattno) ||
                   !(is_compared || !is_grouped(outline.query) ||
                     equal_is_identical(outline.definition(column->varattno)));
        });
    });
    return mapped(usable, [&](Node *filter) {
        return map_vars(filter,
                        [&](const Var *column) { return outline.definition(column->varattno); });
    });
}

Select PatchRequest::stored(Node *condition) const {
    Select scan;
    scan.from(deep_copy(view));
    scan.where(condition);
    return scan;
}

Patch patch_everything(const PatchRequest &request) {
    return {nullptr, list_of(bool_const(true)), list_of(request.recomputed(nullptr).query)};
}

Patch make_patch(const PatchRequest &request) {
    if (request.repair.pending.empty())
        return patch_partitions(request);
    if (request.outline.not_live || !any_of(request.outline.tables, [&](const JoinedTable &joined) {
            return request.repair.pending_on(joined.table) != nullptr;
        }))
        return patch_everything(request);
    return is_grouped(request.outline.query) ? patch_groups(request) : patch_rows(request);
}

} // namespace mvrewrite
