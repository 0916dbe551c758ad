#include "rewrite/combination.h"

#include "expr/guard.h"
#include "flatten/rules.h"
#include "pg/walk.h"
#include "rewrite/apply_match.h"

namespace mvrewrite {
namespace {

// Two views of each other's tables cannot exist, but a long chain of views can.
constexpr int max_views_in_a_block = 8;

// A view's size is known to a page only.
constexpr Cost rounding_cost = 4;

struct Replacement {
    const Query *from;
    Query *to;
};

// A copy of the level that shares whatever does not change.
Query *with_subqueries(const Query *level, const Vector<Replacement> &replacements) {
    struct {
        const Vector<Replacement> &replacements;
        Node *operator()(Node *node) const {
            for (const Replacement &replacement : replacements)
                if (as_node(replacement.from) == node)
                    return as_node(replacement.to);
            return map_children(node, *this);
        }
    } replace{replacements};
    Query *copy = flat_copy(level);
    change_query(copy, replace);
    return copy;
}

Query *without_unread_ctes(Query *statement) {
    bool has_ctes = false;
    for_each_level(statement, [&](Query *level) { has_ctes |= level->cteList != NIL; });
    if (has_ctes) {
        statement = deep_copy(statement);
        drop_unread_ctes(statement);
    }
    return statement;
}

class Combiner {
public:
    Combiner(Search &search, const Preference &preference)
        : search_(search), preference_(preference) {
        result_.alternative = {
            .query = nullptr, .views = NIL, .guards = list_copy(search.guards), .least_cost = 0};
    }

    Combination run() {
        Query *statement = rewrite(search_.query, true);
        result_.alternative.query =
            result_.steps.empty() ? nullptr : without_unread_ctes(statement);
        return std::move(result_);
    }

private:
    // Outer levels go first: a view may hold a subquery together with what stands around it.
    Query *rewrite(Query *level, bool repeats_matter) {
        check_stack_depth();
        List *sources = NIL; // the unions that we made ourselves
        for (int views = 0; views < max_views_in_a_block; views++) {
            Site &site = site_of(search_, level, repeats_matter);
            match_site(search_, site, 0);
            const SiteMatch *chosen = choose(site, views == 0);
            if (chosen == nullptr || next_step_++ == preference_.skipped)
                break;
            note(site, *chosen);
            level = apply_match(*chosen->match);
            if (chosen->match->remainders != NIL)
                sources = lappend(sources, rte_at(level, chosen->match->source)->subquery);
        }
        Vector<Replacement> replacements;
        for_each_inner_level(level, repeats_matter, [&](Query *inner, bool matter) {
            Query *rewritten = list_member_ptr(sources, inner) ? inner : rewrite(inner, matter);
            if (rewritten != inner)
                replacements.push_back({inner, rewritten});
        });
        return replacements.empty() ? level : with_subqueries(level, replacements);
    }

    // Whether a block's first view pays is for the cost function to say; so is whether a view on
    // that view does. Any other has to look cheaper than what it replaces.
    const SiteMatch *choose(const Site &site, bool is_first) const {
        for (const SiteMatch &candidate : site.matches)
            if (is_first && candidate.match->view->view == preference_.view)
                return &candidate;
        for (const SiteMatch &candidate : site.matches)
            if (is_first || !stood_in_for(*candidate.match).empty() ||
                candidate.least_cost <= replaced_cost(*candidate.match) + rounding_cost)
                return &candidate;
        return nullptr;
    }

    // The views already in the statement that this match's view is built on.
    Vector<Oid> stood_in_for(const Match &match) const {
        Vector<Oid> inner_views;
        for (Oid view : each_oid(result_.alternative.views))
            if (view != match.view->view && list_member_oid(match.view->relations, view))
                inner_views.push_back(view);
        return inner_views;
    }

    static Cost replaced_cost(const Match &match) {
        Cost cost = -2 * rounding_cost; // nothing replaced, nothing gained
        for (int table : members(match.replaced))
            if (const RangeTblEntry *rte = rte_at(match.level, table); rte->rtekind == RTE_RELATION)
                cost = std::max(cost, 0.0) + table_scan_cost(rte->relid);
        return cost;
    }

    void note(const Site &site, const SiteMatch &chosen) {
        const Match &match = *chosen.match;
        Alternative &alternative = result_.alternative;
        Vector<Oid> inner_views = stood_in_for(match);
        for (Oid inner : inner_views)
            add_guard(alternative.guards, {GuardKind::AsStored, inner});
        // A view may be read many times, or never, anywhere but at the top.
        alternative.least_cost =
            result_.steps.empty() && site.level == search_.query && !site.level->limitCount
                ? chosen.least_cost
                : 0;
        alternative.views = list_append_unique_oid(alternative.views, match.view->view);
        alternative.guards = list_concat_unique(alternative.guards, match.guards);
        if (!match.view->block.grouped || !inner_views.empty() ||
            match.techniques.has(Technique::remainder) ||
            match.techniques.has(Technique::fetch_by_key) ||
            contain_vars_of_level(as_node(site.level), 1))
            result_.doubtful = bms_add_member(result_.doubtful, next_step_ - 1);
        result_.steps.push_back(&match);
    }

    Search &search_;
    const Preference &preference_;
    Combination result_;
    int next_step_ = 0;
};

Query *replaced_within(Query *level, const Query *from, Query *to) {
    check_stack_depth();
    if (level == from)
        return to;
    Vector<Replacement> replacements;
    for_each_subquery(level, [&](Query *inner) {
        if (Query *changed = replaced_within(inner, from, to); changed != inner)
            replacements.push_back({inner, changed});
    });
    return replacements.empty() ? level : with_subqueries(level, replacements);
}

} // namespace

Combination combine(Search &search, const Preference &preference) {
    return Combiner(search, preference).run();
}

Query *with_one_match(const Search &search, const Site &site, const Match &match) {
    return without_unread_ctes(replaced_within(search.query, site.level, apply_match(match)));
}

} // namespace mvrewrite
