#include "rewrite/search.h"

#include "catalog/enrolment.h"
#include "expr/build.h"
#include "flatten/anti_joins.h"
#include "flatten/nested_aggregates.h"
#include "flatten/null_filters.h"
#include "flatten/union_aggregates.h"
#include "pg/normal_form.h"
#include "pg/walk.h"
#include "rewrite/combination.h"
#include "rewrite/outer_filters.h"

namespace mvrewrite {
namespace {

// Statements with more levels than this are left to the planner.
constexpr int max_levels = 1000;
constexpr std::size_t max_doubtful_steps = 4;

// Is it a LEFT JOIN that wants only the rows without a partner?
bool may_be_anti_join(const Query *level) {
    return level->commandType == CMD_SELECT && list_length(level->rtable) > 1 &&
           any_of(each(conjuncts_of(level->jointree->quals)), [&](Node *condition) {
               return is<NullTest>(condition) &&
                      (is_grouped(level) || tests_padding(level, condition, IS_NULL));
           });
}

// Spells the level in ways that suit other views, unless a view may hold it as it is, which it
// would not recognise afterwards.
void respell(Search &search, Query *level, bool repeats_matter) {
    auto has_no_candidate = [&] {
        return query_block(level).obstacle == nullptr &&
               !site_of(search, level, repeats_matter).is_promising;
    };
    while (aggregates_groups(level) && has_no_candidate() && merge_aggregates(level))
        search.state->sites.erase(level);
    if (aggregates_a_union(level) && has_no_candidate()) {
        aggregate_each_arm(level);
        search.state->sites.erase(level);
    }
    while (may_be_anti_join(level) && has_no_candidate() &&
           left_join_as_not_exists(level, search.query))
        search.state->sites.erase(level);
    if (filters_aggregated_nulls(level) && has_no_candidate() &&
        move_null_filters_into_aggregates(level, search.query))
        search.state->sites.erase(level);
    if (reads_subquery(level) && has_no_candidate() && push_risky_filters(level))
        search.state->sites.erase(level);
}

void find_sites(Search &search, Query *level, bool repeats_matter) {
    check_stack_depth();
    respell(search, level, repeats_matter);
    if (Site &site = site_of(search, level, repeats_matter); !site.candidates.empty())
        search.state->blocks.push_back(&site);
    for_each_inner_level(level, repeats_matter,
                         [&](Query *inner, bool matter) { find_sites(search, inner, matter); });
}

// Two combinations with the same views in the same order are the same.
bool have_same_views(const Combination &a, const Combination &b) {
    return std::equal(
        a.steps.begin(), a.steps.end(), b.steps.begin(), b.steps.end(),
        [](const Match *x, const Match *y) { return x->view->view == y->view->view; });
}

} // namespace

bool worth_searching(const Query *statement) {
    bool has_views = false;
    bool has_view_for_rows = false;
    bool can_use_groups = statement->hasSubLinks;
    int levels = 0;
    for_each_level(const_cast<Query *>(statement), [&](Query *level) {
        levels++;
        can_use_groups |= is_grouped(level) || level->distinctClause || level->setOperations ||
                          level->hasSubLinks || may_be_anti_join(level);
        for (auto *rte : each<RangeTblEntry>(level->rtable)) {
            if (rte->rtekind != RTE_RELATION || views_on(rte->relid).empty() ||
                (level->commandType != CMD_SELECT))
                continue;
            has_views = true;
            has_view_for_rows = has_view_for_rows || has_view_of_rows(rte->relid);
        }
    });
    return levels <= max_levels && has_views && (can_use_groups || has_view_for_rows);
}

bool find_candidates(Draft &draft) {
    auto &search = static_cast<Search &>(draft);
    if (search.state != nullptr)
        return false;
    search.state = make<SearchState>();
    find_sites(search, search.query, true);
    if (search.state->blocks.empty())
        return false;
    search.state->has_unplannable_join = has_unplannable_full_join(search.query);
    return true;
}

bool match_views(Draft &draft) {
    auto &search = static_cast<Search &>(draft);
    if (search.state == nullptr || std::exchange(search.state->is_matched, true))
        return false;
    int number = 0;
    for (Site *site : search.state->blocks)
        match_site(search, *site, ++number);
    return any_of(search.state->blocks, [](const Site *site) { return !site->matches.empty(); });
}

bool build_alternatives(Draft &draft) {
    auto &search = static_cast<Search &>(draft);
    if (search.state == nullptr || !search.state->is_matched ||
        std::exchange(search.state->is_built, true) ||
        !any_of(search.state->blocks, [](const Site *site) { return !site->matches.empty(); }))
        return false;
    Vector<Combination> built;
    auto build = [&](const Preference &preference) {
        Combination next = combine(search, preference);
        if (next.steps.empty() ||
            any_of(built, [&](const Combination &other) { return have_same_views(other, next); }))
            return;
        search.alternatives.push_back(next.alternative);
        built.push_back(std::move(next));
    };
    build({});
    FlatSet<Oid> preferred;
    for (const Site *site : search.state->blocks)
        for (std::size_t i = 1; i < site->matches.size(); i++)
            if (Oid view = site->matches[i].match->view->view; preferred.insert(view).second)
                build({.view = view});
    if (built.front().steps.size() > 1 &&
        static_cast<std::size_t>(bms_num_members(built.front().doubtful)) <= max_doubtful_steps)
        for (int step : members(built.front().doubtful))
            build({.skipped = step});
    return true;
}

} // namespace mvrewrite
