#include "oneof/cost_functions.h"

#include "config/settings.h"
#include "plugin/registered.h"

namespace mvrewrite {
namespace {

// An empty result from a view that nothing proves exact says more about the view than the data.
Cost cost_if_trusted(Candidate &view) {
    bool suspect = view.metadata().readiness == Readiness::Unknown && view.provably_empty();
    return suspect ? never : view.cost();
}

// Fills in the views' costs, planning only those that could be the cheapest, and returns the least.
Cost cost_views(const CostContext &context, Costs costs) {
    SmallVector<std::pair<Cost, std::size_t>, 8> order;
    for (std::size_t i = 1; i < costs.size(); i++)
        if (context.trust_unknown ||
            context.candidates[i]->metadata().readiness == Readiness::Ready)
            order.emplace_back(context.candidates[i]->least_cost(), i);
    std::sort(order.begin(), order.end());

    Cost best = never;
    for (auto [least, i] : order) {
        costs[i] = least > best ? least : cost_if_trusted(*context.candidates[i]);
        best = std::min(best, costs[i]);
    }
    return best;
}

Costs prefer_views(const CostContext &context) {
    Costs costs = context.make_costs();
    cost_views(context, costs);
    return costs;
}

Costs planner(const CostContext &context) {
    Costs costs = context.make_costs();
    Cost best_view = cost_views(context, costs);
    Candidate &base = *context.candidates[0];
    if (best_view != never && base.least_cost() <= best_view)
        costs[0] = base.cost();
    return costs;
}

const char *available_functions() {
    const char *names = nullptr;
    for (const CostFunction &function : Registered<CostFunction>())
        names = names != nullptr ? psprintf("%s, %s", names, function.name) : function.name;
    return psprintf("Load the library that adds it first. Available now: %s.", names);
}

const CostFunction *named_function() {
    return Registered<CostFunction>().find(settings.cost_function);
}

template <class Entry>
void admit_any(const Entry &) {}

} // namespace

void install_cost_functions() {
    // Subscribing has the ABI of each entry checked as its library loads.
    Registered<CostFunction>::subscribe<admit_any>();
    Registered<ReadinessProvider>::subscribe<admit_any>();
    publish("planner", CostFunction{{}, planner, true});
    publish("prefer_views", CostFunction{{}, prefer_views, true});
}

// A configuration file or a role's settings may name a function whose library is loaded later.
bool check_cost_function(char **name, void **, GucSource source) {
    if (source != PGC_S_SESSION || Registered<CostFunction>().find(*name) != nullptr)
        return true;
    GUC_check_errdetail("Cost function \"%s\" does not exist.", *name);
    GUC_check_errhint("%s", available_functions());
    return false;
}

bool cost_function_is_planner() {
    const CostFunction *function = named_function();
    return function != nullptr && function->costs == planner;
}

bool cost_function_wants_cheapest_view() {
    const CostFunction *function = named_function();
    return function != nullptr && function->wants_cheapest_view;
}

std::size_t pick_candidate(const CostContext &context) {
    const CostFunction *function = named_function();
    if (function == nullptr)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("cost function \"%s\" does not exist", settings.cost_function),
                errdetail("The setting mvrewrite.cost_function names it."),
                errhint("%s", available_functions()));

    Costs costs = function->costs(context);
    if (costs.size() != context.candidates.size())
        ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
                errmsg("cost function \"%s\" returned %zu costs for %zu candidates", function->name,
                       costs.size(), context.candidates.size()));
    for (std::size_t i = 0; i < costs.size(); i++)
        if (std::isnan(costs[i]))
            ereport(
                ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
                errmsg("cost function \"%s\" returned NaN for candidate %zu", function->name, i));
    return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

} // namespace mvrewrite
