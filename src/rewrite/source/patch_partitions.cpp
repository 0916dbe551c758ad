// The patch of a view over a table of which only some partitions have changed: the rows that stem
// from those are computed again.
#include "readiness/live/partition_regions.h"
#include "rewrite/source/patch.h"

namespace mvrewrite {

Patch patch_partitions(const PatchRequest &request) {
    std::span<const Region> regions = changed_regions(request.view->relid, request.repair);
    // The partitions have changed again since the verdict.
    if (regions.empty())
        return {nullptr, list_of(bool_const(true)), list_of(request.recomputed(nullptr).query)};

    List *stored = NIL;
    List *raw = NIL;
    List *stale = NIL;
    for (const Region &region : regions) {
        stale = lappend(stale, region.stored);
        if (!predicate_refuted_by(list_of(region.stored), request.filters, true)) {
            stored = lappend(stored, region.stored);
            raw = lappend(raw, region.raw);
        }
    }
    Patch patch{boolean_test(IS_NOT_TRUE, any_true(stale)), list_of(any_true(stored))};
    if (raw != NIL)
        patch.added = list_of(request.recomputed(any_true(raw)).query);
    return patch;
}

} // namespace mvrewrite
