// The cost function pin_view picks the view that pin_view.name names, or else the base. The
// benchmark uses it to time the branches that the default cost function passes over.
#include "mvrewrite/cost.h"
#include "mvrewrite/plugin.h"

extern "C" {
#include "utils/guc.h"
#include "utils/lsyscache.h"
}

namespace {

using namespace mvrewrite;

char *pinned = nullptr;

Costs pin_view(const CostContext &context) {
    Costs costs = context.make_costs();
    costs[0] = 1;
    for (size_t index = 1; index < costs.size(); index++) {
        const char *name = get_rel_name(linitial_oid(context.candidates[index]->metadata().views));
        if (name != nullptr && strcmp(name, pinned) == 0)
            costs[index] = 0;
    }
    return costs;
}

} // namespace

MVREWRITE_PLUGIN() {
    DefineCustomStringVariable("pin_view.name", "Sets the view to pick.", nullptr, &pinned, "",
                               PGC_USERSET, 0, nullptr, nullptr, nullptr);
    add_cost_function("pin_view", pin_view);
}
