// Cost functions that show what they are given, or misbehave, and a provider that answers late.
#include "mvrewrite/plugin.h"

extern "C" {
#include "utils/guc.h"
#include "utils/lsyscache.h"
}

namespace {

using namespace mvrewrite;

constexpr config_enum_entry answers[] = { // NOLINT(modernize-avoid-c-arrays)
    {"Ready", static_cast<int>(Readiness::Ready), false},
    {"NotReady", static_cast<int>(Readiness::NotReady), false},
    {"Unknown", static_cast<int>(Readiness::Unknown), false},
    {nullptr, 0, false}};

int early_answer = static_cast<int>(Readiness::Unknown);
int final_answer = static_cast<int>(Readiness::Unknown);

Readiness late(const ReadinessQuestion &question) {
    return static_cast<Readiness>(question.moment == Moment::Planning ? early_answer
                                                                      : final_answer);
}

Costs all_equal(const CostContext &context) {
    Costs costs = context.make_costs();
    std::fill(costs.begin(), costs.end(), 1);
    return costs;
}

Costs views_equal(const CostContext &context) {
    Costs costs = all_equal(context);
    costs[0] = never;
    return costs;
}

Costs report(const CostContext &context) {
    for (Candidate *candidate : context.candidates) {
        Metadata metadata = candidate->metadata();
        bool is_base = metadata.kind == Metadata::Kind::Base;
        ereport(NOTICE,
                errmsg("%s: %s, %s, %.0f rows%s",
                       context.moment == Moment::Planning ? "planning" : "start",
                       is_base ? "base" : get_rel_name(linitial_oid(metadata.views)),
                       answers[static_cast<int>(metadata.readiness)].name, candidate->rows(),
                       candidate->provably_empty() ? ", provably empty" : ""));
    }
    return views_equal(context);
}

Costs not_a_number(const CostContext &context) {
    Costs costs = all_equal(context);
    costs.back() = std::numeric_limits<Cost>::quiet_NaN();
    return costs;
}

Costs too_few(const CostContext &context) {
    return all_equal(context).first(1);
}

} // namespace

MVREWRITE_PLUGIN() {
    DefineCustomEnumVariable("cost_probe.early_answer", "The provider's answer at planning time.",
                             nullptr, &early_answer, early_answer, answers, PGC_USERSET, 0, nullptr,
                             nullptr, nullptr);
    DefineCustomEnumVariable("cost_probe.final_answer", "The provider's answer at executor start.",
                             nullptr, &final_answer, final_answer, answers, PGC_USERSET, 0, nullptr,
                             nullptr, nullptr);
    add_readiness_provider("late", late);
    add_cost_function("all_equal", all_equal);
    add_cost_function("views_equal", views_equal);
    add_cost_function("report", report);
    add_cost_function("not_a_number", not_a_number);
    add_cost_function("too_few", too_few);
}
