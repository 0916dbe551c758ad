#include "config/settings.h"

#include "pg/cleanup.h"

extern "C" {
#include "utils/plancache.h"
}

namespace mvrewrite {

Settings settings;

namespace {

bool suspended = false;

constexpr std::array<config_enum_entry, 4> on_miss_values{{
    {"ignore", OnMissIgnore, false},
    {"notice", OnMissNotice, false},
    {"error", OnMissError, false},
    {nullptr, 0, false},
}};

// An assign hook for the settings that decide what a plan holds. It runs before the new value is
// stored.
template <auto Field, class Value>
void replan_on_change(Value value, void *) {
    if (settings.*Field != value)
        ResetPlanCache();
}

template <char *Settings::*Field>
void replan_on_new_text(const char *value, void *) {
    if (settings.*Field != nullptr && strcmp(settings.*Field, value) != 0)
        ResetPlanCache();
}

template <bool Settings::*Field>
void define_switch(const char *name, const char *description, GucContext context) {
    DefineCustomBoolVariable(name, description, nullptr, &(settings.*Field), settings.*Field,
                             context, GUC_EXPLAIN, nullptr, replan_on_change<Field>, nullptr);
}

} // namespace

void define_settings(const SettingHooks &hooks) {
    define_switch<&Settings::enabled>("mvrewrite.enabled",
                                      "Answers queries from materialized views.", PGC_USERSET);
    define_switch<&Settings::simplify_all>(
        "mvrewrite.simplify_all", "Applies column knowledge to queries that no view serves, too.",
        PGC_USERSET);
    // This and max_staleness are privileged: a caller could feed old data to a SECURITY DEFINER
    // function.
    define_switch<&Settings::trust_unknown>(
        "mvrewrite.trust_unknown",
        "Lets the built-in cost functions pick a view whose readiness is unknown.", PGC_SUSET);
    DefineCustomIntVariable(
        "mvrewrite.max_staleness", "Also accepts a view that was exact this long ago.",
        "-1 accepts any populated view.", &settings.max_staleness, 0, -1, INT_MAX, PGC_SUSET,
        GUC_UNIT_MS | GUC_EXPLAIN, nullptr, replan_on_change<&Settings::max_staleness>, nullptr);
    DefineCustomStringVariable(
        "mvrewrite.cost_function", "Chooses between the base plan and the views.",
        "\"planner\", \"prefer_views\", or the name of a plugin's cost function.",
        &settings.cost_function, "planner", PGC_USERSET, GUC_EXPLAIN, hooks.check_cost_function,
        replan_on_new_text<&Settings::cost_function>, nullptr);
    DefineCustomBoolVariable(
        "mvrewrite.auto_enable", "Makes CREATE MATERIALIZED VIEW enrol the view.", nullptr,
        &settings.auto_enable, true, PGC_USERSET, 0, nullptr, nullptr, nullptr);
    DefineCustomEnumVariable(
        "mvrewrite.on_miss",
        "Sets what happens when the tables answer an aggregate query although they have views.",
        nullptr, &settings.on_miss, OnMissIgnore, on_miss_values.data(), PGC_USERSET, 0, nullptr,
        replan_on_change<&Settings::on_miss>, nullptr);
    DefineCustomStringVariable("mvrewrite.disabled_rules", "Lists the phases and rules to skip.",
                               nullptr, &settings.disabled_rules, "", PGC_USERSET,
                               GUC_LIST_INPUT | GUC_EXPLAIN, hooks.check_disabled_rules,
                               replan_on_new_text<&Settings::disabled_rules>, nullptr);
    DefineCustomIntVariable("mvrewrite.async_timeout", "Sets the deadline of an async phase.",
                            "0 allows no async phase.", &settings.async_timeout,
                            settings.async_timeout, 0, INT_MAX, PGC_USERSET, GUC_UNIT_MS, nullptr,
                            replan_on_change<&Settings::async_timeout>, nullptr);
    DefineCustomIntVariable("mvrewrite.max_pending_rows",
                            "Sets how many changed rows a live view may have pending.", nullptr,
                            &settings.max_pending_rows, settings.max_pending_rows, 1, INT_MAX,
                            PGC_SUSET, 0, nullptr, nullptr, nullptr);
    MarkGUCPrefixReserved("mvrewrite");
}

void without_rewriting(FunctionRef<void()> work) {
    bool before = std::exchange(suspended, true);
    with_cleanup(work, [&] { suspended = before; });
}

bool rewriting_suspended() {
    return suspended;
}

} // namespace mvrewrite
