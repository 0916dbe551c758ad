#include "entry/default_phases.h"

#include "block/unique_keys.h"
#include "flatten/rules.h"
#include "knowledge/simplify.h"
#include "pipeline/phase_list.h"
#include "rewrite/search.h"

namespace mvrewrite {
namespace {

void restart_search(Draft &draft) {
    auto &search = static_cast<Search &>(draft);
    search.state = nullptr;
    search.alternatives.clear();
    search.attempts.clear();
    search.cut_short = search.aggregates = false;
}

} // namespace

void install_default_phases() {
    constexpr bool idempotent = true;
    install_phases({{"analysis",
                     Stage::Analysis,
                     {
                         {"inline_ctes", inline_ctes, idempotent},
                         {"pull_up_subqueries", pull_up_subqueries},
                         {"simplify_sublinks", simplify_sublinks, idempotent},
                         {"canonicalise", canonicalise, idempotent},
                         {"use_unique_keys", use_unique_keys},
                         {"apply_column_knowledge", apply_column_knowledge},
                     }},
                    {"optimization",
                     Stage::Optimization,
                     {
                         {"find_candidates", find_candidates, idempotent},
                         {"match_views", match_views, idempotent},
                         {"build_alternatives", build_alternatives, idempotent},
                     }}},
                   restart_search);
}

} // namespace mvrewrite
