// The patch of a view over a table of which only some partitions have changed: the rows that stem
// from those are computed again.
#include "expr/fold.h"
#include "expr/identity.h"
#include "pg/walk.h"
#include "readiness/live/partition_regions.h"
#include "rewrite/source/patch.h"

namespace mvrewrite {
namespace {

// Putting in the constants that the filters name settles what no proof can, such as a hash.
bool is_ruled_out(Node *condition, List *filters) {
    for (Node *filter : each(filters))
        if (auto same = identical_operands(filter); same && is<Const>(same->second))
            condition = map_vars(condition, [&](const Var *var) {
                return equal(var, same->first) ? same->second : nullptr;
            });
    condition = fold(condition);
    return is_false(condition) || predicate_refuted_by(list_of(condition), filters, true);
}

} // namespace

Patch patch_partitions(const PatchRequest &request) {
    std::span<const Region> regions = changed_regions(request.view->relid, request.repair);
    if (regions.empty())
        return patch_everything(request);

    List *stored = NIL;
    List *raw = NIL;
    List *leaves = NIL;
    for (const Region &region : regions) {
        stored = lappend(stored, region.stored);
        if (!is_ruled_out(region.stored, request.filters)) {
            raw = lappend(raw, region.raw);
            leaves = lappend_oid(leaves, region.leaf);
        }
    }
    Patch patch{boolean_test(IS_NOT_TRUE, any_true(stored)), list_of(any_true(stored))};
    if (raw != NIL)
        patch.added = list_of(list_member_oid(leaves, InvalidOid)
                                  ? request.recomputed(any_true(raw)).query
                                  : request.recomputed(nullptr, leaves).query);
    return patch;
}

} // namespace mvrewrite
