#include "oneof/offer.h"

#include "catalog/definition.h"
#include "config/settings.h"
#include "knowledge/simplify.h"
#include "oneof/cost_functions.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

constexpr int max_simplifying_passes = 16;

Query *normal_copy(const Query *statement) {
    Query *copy = deep_copy(statement);
    return to_normal_form(copy) ? copy : nullptr;
}

Branch *simplified_base(const Original &original, ParamListInfo params) {
    Draft draft{.query = normal_copy(original.query), .params = params, .may_assume = false};
    int passes = 0;
    while (draft.query && passes < max_simplifying_passes && apply_column_knowledge(draft))
        passes++;
    return passes > 0 ? make<Branch>(Branch{.query = draft.query, .plan = {}}) : nullptr;
}

// A plugin may have added tables, which need their privileges like any other.
void adopt_plugin_base(Offer &offer, Query *query) {
    offer.amended = make<Branch>(Branch{.query = query, .plan = {}});
    offer.amended_by_plugin = true;
    offer.permissions = offer.permissions.copy();
    Query *planner_form = deep_copy(query);
    to_planner_form(planner_form);
    for_each_level(planner_form, [&](Query *level) { offer.permissions.add_level(level); });
}

// The separator sorts before anything in a name.
List *branches_by_name(const Vector<Alternative> &alternatives) {
    Vector<std::pair<std::string_view, std::size_t>> order;
    for (std::size_t i = 0; i < alternatives.size(); i++) {
        const char *name = "";
        if (alternatives.size() > 1)
            for (Oid view : each_oid(alternatives[i].views))
                name = psprintf("%s%s\1%s\1", name, get_namespace_name(get_rel_namespace(view)),
                                get_rel_name(view));
        order.emplace_back(name, i);
    }
    std::sort(order.begin(), order.end());

    List *branches = NIL;
    for (auto [name, i] : order) {
        const Alternative &found = alternatives[i];
        branches =
            lappend(branches, make<Branch>(found.query, found.views, found.guards, found.least_cost,
                                           Readiness::Ready, Kept<BranchPlan>()));
    }
    return branches;
}

void search_views(Offer &offer, const Original &original, ViewGate &gate,
                  const OfferRequest &request) {
    bool promising = request.views_allowed &&
                     (request.breadth == Breadth::Explain || worth_searching(original.query));
    bool for_plugin = pipeline_wants_every_query() && !rewriting_suspended();
    Query *query = promising || for_plugin ? normal_copy(original.query) : nullptr;
    if (query == nullptr)
        return;

    auto usable = [&](Oid view) -> const Verdict * {
        const Verdict &verdict = gate.verdict(view);
        if (may_be_chosen(verdict, offer, gate))
            return &verdict;
        if (verdict.transient)
            offer.left_out = lappend_oid(offer.left_out, view);
        offer.relations = lappend_oid(offer.relations, view);
        return nullptr;
    };
    auto *search = make<Search>(Draft{.query = query, .params = request.params}, request.breadth,
                                usable, Vector<Alternative>(), Vector<Attempt>());
    search->shuns_remainders = cost_function_wants_cheapest_view() && !cost_function_is_planner();
    run_pipeline(*search, {.all_phases = promising, .observer = request.observer});

    offer.branches = branches_by_name(search->alternatives);
    offer.cut_short = search->cut_short;
    offer.aggregates = search->aggregates;
    offer.relations = list_concat(offer.relations, search->relations);
    for (const Alternative &alternative : search->alternatives)
        offer.relations = list_concat(offer.relations, alternative.views);
    if (search->changed_by_plugin)
        adopt_plugin_base(offer, search->query);
    if (request.search != nullptr)
        *request.search = search;
}

void add_tables(List *&tables, const List *range_table) {
    for (const auto *rte : each<RangeTblEntry>(range_table))
        if (rte->rtekind == RTE_RELATION &&
            (rte->relkind == RELKIND_RELATION || rte->relkind == RELKIND_PARTITIONED_TABLE))
            tables = list_append_unique_oid(tables, rte->relid);
}

// Those that the statement and its views name. A partition has its parent's constraints.
List *tables_behind(const Offer &offer) {
    List *tables = NIL;
    add_tables(tables, offer.permissions.relations);
    for (const auto *branch : each<Branch>(offer.branches))
        for (Oid view : each_oid(branch->views))
            if (const Definition *definition = definition_of(view))
                for_each_level(definition->query,
                               [&](Query *level) { add_tables(tables, level->rtable); });
    return tables;
}

} // namespace

Offer *make_offer(const Original &original, ViewGate &gate, const OfferRequest &request) {
    auto *offer = make<Offer>();
    offer->stamp = InvalidationStamp::now();
    offer->permissions = original.permissions;
    offer->views_allowed = request.views_allowed;
    offer->every_view = request.breadth != Breadth::Best;

    search_views(*offer, original, gate, request);
    if (settings.simplify_all && request.views_allowed && offer->amended == nullptr)
        offer->amended = simplified_base(original, request.params);

    for (const auto *rte : each<RangeTblEntry>(offer->permissions.relations))
        offer->relations = lappend_oid(offer->relations, rte->relid);
    if (offer->every_view) { // each view has brought all its tables
        list_sort(offer->relations, list_oid_cmp);
        list_deduplicate_oid(offer->relations);
    }
    if (offer->branches != NIL || offer->amended != nullptr)
        offer->tables = tables_behind(*offer);
    return offer;
}

// An Unknown view that cannot be chosen must not cut the search short.
bool may_be_chosen(const Verdict &verdict, const Offer &offer, const ViewGate &gate) {
    return verdict.readiness == Readiness::Ready ||
           (verdict.readiness == Readiness::Unknown && (offer.every_view || gate.trusts_unknown()));
}

} // namespace mvrewrite
