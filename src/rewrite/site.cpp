#include "rewrite/site.h"

#include "catalog/enrolment.h"
#include "pg/walk.h"
#include "rewrite/combination.h"

extern "C" {
#include "pgtime.h"
}

namespace mvrewrite {
namespace {

// Trying one more view costs about as much as running a plan of this cost.
constexpr Cost cost_of_trying = 10;

List *tables_with_views(Query *level) {
    List *tables = NIL;
    for_each_level(level, [&](Query *part) {
        for (auto *rte : each<RangeTblEntry>(part->rtable))
            if (rte->rtekind == RTE_RELATION && !views_on(rte->relid).empty())
                tables = list_append_unique_oid(tables, rte->relid);
    });
    return tables;
}

const char *what_forbids_rewriting(const Search &search, const Query *level) {
    if (search.state->has_unplannable_join)
        return "a FULL JOIN with no equality between its sides";
    if (level->rowMarks != NIL)
        return "a locking clause";
    // A view has fewer rows than its tables, so a volatile call would run less often.
    return contain_volatile_functions(as_node(level)) ? "a volatile function" : nullptr;
}

const Verdict *verdict_of(Search &search, Oid view) {
    FlatMap<Oid, const Verdict *> &verdicts = search.state->verdicts;
    auto known = verdicts.find(view);
    return known != verdicts.end() ? known->second : verdicts[view] = search.usable(view);
}

MatchRequest request_for(const Site &site, const Definition &view, const Verdict *verdict) {
    MatchRequest request{*site.block, view, site.repeats_matter, 0, nullptr, nullptr};
    if (verdict != nullptr)
        request.time_ranges = stored_time_ranges(*verdict->refresh);
    if (view.settings == 0)
        return request;
    if (verdict == nullptr) { // a refresh would take today's settings
        request.view_zone =
            (view.settings & time_zone_setting) ? pg_get_timezone_name(session_timezone) : nullptr;
        return request;
    }
    request.view_zone = refresh_time_zone(*verdict->refresh);
    request.changed_name = changed_setting(*verdict->refresh, view.settings);
    for (SettingSet bit = 1; request.changed_name != nullptr && bit <= view.settings; bit <<= 1)
        if (changed_setting(*verdict->refresh, view.settings & bit) != nullptr)
            request.changed_settings |= bit;
    return request;
}

Cost cost_of_tables(const Site &site, const Match *match) {
    // Ragged ends are a small part of a table, but dearer than a view that needs none.
    constexpr double edge_share = 0.01;
    Cost estimate = 0;
    for (int table : members(site.block->tables)) {
        const RangeTblEntry *rte = rte_at(site.level, table);
        if (rte->rtekind == RTE_RELATION &&
            (!bms_is_member(table, match->replaced) || match->remainders))
            estimate += table_scan_cost(rte->relid) *
                        (bms_is_member(table, match->replaced) ? edge_share : 1);
    }
    return estimate;
}

// The most that the best match so far can cost; a view that costs more need not be tried.
class Ceiling {
public:
    void lower(const Site &site, const RankedView &candidate, const Match &match) {
        Cost cost = candidate.scan_cost + cost_of_tables(site, &match);
        if (match.remainders == NIL && site.block->joins != nullptr)
            cost_ = std::min(cost_, cost);
    }
    bool excludes(const RankedView &candidate) const {
        return candidate.least_cost + cost_of_trying >= cost_;
    }

private:
    Cost cost_ = std::numeric_limits<Cost>::infinity();
};

bool drop_needless_remainders(Vector<SiteMatch> &matches) {
    Vector<SiteMatch> all = matches;
    auto is_needless = [&](const SiteMatch &partial) {
        const Bitmapset *covered =
            partial.match->remainders != NIL
                ? all_tables(first<Remainder>(partial.match->remainders)->joins)
                : nullptr;
        return covered != nullptr && any_of(all, [&](const SiteMatch &other) {
                   return other.match->remainders == NIL &&
                          bms_is_subset(covered, other.match->replaced);
               });
    };
    matches.erase(std::remove_if(matches.begin(), matches.end(), is_needless), matches.end());
    return matches.size() < all.size();
}

void visit_arms(const Query *level, const Node *tree, bool repeats_matter,
                FunctionRef<void(Query *, bool)> visit) {
    check_stack_depth();
    if (auto *leaf = as<RangeTblRef>(tree))
        return visit(rte_at(level, leaf->rtindex)->subquery, repeats_matter);
    auto *operation = as<SetOperationStmt>(tree);
    repeats_matter = operation->all && (repeats_matter || operation->op != SETOP_UNION);
    visit_arms(level, operation->larg, repeats_matter, visit);
    visit_arms(level, operation->rarg, repeats_matter, visit);
}

} // namespace

Site &site_of(Search &search, Query *level, bool repeats_matter) {
    if (auto known = search.state->sites.find(level); known != search.state->sites.end())
        return *known->second;
    Site *site = search.state->sites[level] = make<Site>(level, repeats_matter);
    List *tables = level->commandType == CMD_SELECT ? tables_with_views(level) : NIL;
    if (tables == NIL)
        return *site;
    site->block = query_block(level);
    bool reads_one = any_of(each<RangeTblEntry>(level->rtable), [&](const RangeTblEntry *rte) {
        return rte->rtekind == RTE_RELATION && list_member_oid(tables, rte->relid);
    });
    search.aggregates |= site->block->grouped && reads_one;
    site->candidates = candidates_for(*site->block, tables, repeats_matter, true);
    site->is_promising = !site->candidates.empty();
    // A level that only wraps others is not worth a word about every view.
    if (search.breadth == Breadth::Explain && reads_one)
        site->candidates = candidates_for(*site->block, tables, repeats_matter, false);
    return *site;
}

void match_site(Search &search, Site &site, int number) {
    if (std::exchange(site.is_matched, true) || site.candidates.empty())
        return;
    bool explains = search.breadth == Breadth::Explain && number != 0;
    const char *forbidden = what_forbids_rewriting(search, site.level);
    Ceiling ceiling;
    for (const RankedView &candidate : site.candidates) {
        CHECK_FOR_INTERRUPTS();
        if (search.breadth == Breadth::Best && ceiling.excludes(candidate)) {
            search.cut_short = true;
            break;
        }
        const Verdict *verdict =
            forbidden && !explains ? nullptr : verdict_of(search, candidate.view);
        const Definition *view = verdict || explains ? definition_of(candidate.view) : nullptr;
        if (view == nullptr)
            continue;
        search.relations = list_concat(search.relations, view->relations);
        Mismatch mismatch{Obstacle::UnsupportedQuery, NIL, forbidden};
        const Match *match =
            forbidden ? nullptr : match_view(request_for(site, *view, verdict), mismatch);
        if (explains)
            search.attempts.push_back({candidate.view, number,
                                       match ? Reason{} : describe(mismatch, candidate.view),
                                       match ? 0 : mismatch.distance(),
                                       match ? with_one_match(search, site, *match) : nullptr});
        if (match == nullptr || verdict == nullptr)
            continue;
        ereport(DEBUG1, errmsg_internal("mvrewrite: view \"%s\" matches by %s",
                                        get_rel_name(view->view), match->techniques.names()));
        site.matches.push_back(
            {match, candidate.least_cost, candidate.least_cost + cost_of_tables(site, match)});
        ceiling.lower(site, candidate, *match);
    }
    if (search.shuns_remainders)
        search.cut_short |= drop_needless_remainders(site.matches);
    std::sort(site.matches.begin(), site.matches.end(), [](const SiteMatch &a, const SiteMatch &b) {
        return std::pair(a.estimate, a.match->view->view) <
               std::pair(b.estimate, b.match->view->view);
    });
}

void for_each_inner_level(Query *level, bool repeats_matter,
                          FunctionRef<void(Query *, bool)> visit) {
    if (level->setOperations != nullptr) {
        for (auto *cte : each<CommonTableExpr>(level->cteList))
            visit(as<Query>(cte->ctequery), true);
        return visit_arms(level, level->setOperations,
                          repeats_matter || level->limitCount || level->limitOffset, visit);
    }
    List *tested = NIL;
    if (level->hasSubLinks)
        walk_query(level, [&](Node *part) {
            return any_at_level(part, [&](Node *node) {
                auto *link = as<SubLink>(node);
                if (link && (link->subLinkType == EXISTS_SUBLINK ||
                             link->subLinkType == ANY_SUBLINK || link->subLinkType == ALL_SUBLINK))
                    tested = lappend(tested, link->subselect);
                return false;
            });
        });
    for_each_subquery(level, [&](Query *inner) { visit(inner, !list_member_ptr(tested, inner)); });
}

} // namespace mvrewrite
