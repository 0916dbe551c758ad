#include "rewrite/source/seldom.h"

extern "C" {
#include "optimizer/paths.h"
}

namespace mvrewrite {
namespace {

constexpr const char *seldom_name = "*RECOMPUTED*";
constexpr double chance_of_running = 0.05;

set_rel_pathlist_hook_type next_hook = nullptr;

[[gnu::hot]] void discount_paths(PlannerInfo *root, RelOptInfo *rel, Index index,
                                 RangeTblEntry *rte) {
    if (next_hook != nullptr)
        next_hook(root, rel, index, rte);
    // A name that the user gave would be in `alias` too.
    if (rte->rtekind != RTE_SUBQUERY || rte->alias != nullptr ||
        strcmp(rte->eref->aliasname, seldom_name) != 0)
        return;
    for (const List *paths : {rel->pathlist, rel->partial_pathlist}) {
        for (auto *path : each<Path>(paths)) {
            path->startup_cost *= chance_of_running;
            path->total_cost *= chance_of_running;
        }
    }
}

} // namespace

void mark_as_seldom_run(RangeTblEntry *subquery) {
    static bool is_hooked = false; // not before it is needed, since every statement pays for a hook
    if (!std::exchange(is_hooked, true))
        next_hook = std::exchange(set_rel_pathlist_hook, discount_paths);
    subquery->eref->aliasname = pstrdup(seldom_name);
}

} // namespace mvrewrite
