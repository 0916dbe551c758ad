#include "oneof/planning.h"

#include "catalog/enrolment.h"
#include "catalog/storage.h"
#include "config/settings.h"
#include "flatten/inline_functions.h"
#include "mvrewrite/phases.h"
#include "oneof/carrier.h"
#include "oneof/chooser.h"
#include "oneof/cost_functions.h"
#include "oneof/recent_offers.h"
#include "oneof/surroundings.h"
#include "pg/plan_tree.h"
#include "plugin/registered.h"

extern "C" {
#include "access/parallel.h"
#include "common/hashfn.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

bool only_speed_matters() {
    return !is_being_explained() && !settings.simplify_all && settings.on_miss == OnMissIgnore &&
           !pipeline_wants_every_query() && cost_function_is_planner();
}

// A lookup by key is over before a search for views would be, and only its plan tells it from a
// query that needs one. So the base is planned first; a shape of statement for which that proves a
// waste is then spared it for a while.
void probe_base(Choice &choice, const PlanningInput &input) {
    static std::array<uint8, 4096> pauses;
    const BaseFloor &floor = choice.base_floor.emplace(choice.original.query);
    if (!floor.may_be_quick())
        return;
    uint8 &pause = pauses[murmurhash32(floor.shape()) % pauses.size()];
    if (pause > 0) {
        pause--;
        return;
    }
    choice.stock->plan.replace(choice.stock, plan_base(choice, *choice.stock, input));
    choice.quick_base = is_quick(choice.stock->plan->statement);
    if (!choice.quick_base)
        pause = std::numeric_limits<uint8>::max();
}

// Could UPDATE ... WHERE CURRENT OF find the table's row under this cursor?
bool serves_current_of(const PlannedStmt *base) {
    const Plan *node = base->planTree;
    while (only_input(node) && (IsA(node, Result) || IsA(node, Limit) || IsA(node, SubqueryScan)))
        node = only_input(node);
    return base->rowMarks != NIL || IsA(node, Append) || IsA(node, TidScan) ||
           IsA(node, TidRangeScan) || (only_input(node) == nullptr && only_scan(node) != nullptr);
}

// Is there anything to decide, or to report, at executor start?
bool needs_carrier(const Choice &choice) {
    // PL/pgSQL takes the plan of a plain expression apart.
    if (choice.original.permissions.relations == NIL)
        return false;
    if (!choice.offer)
        return !choice.custom; // it may be run often enough for a search to pay
    const Offer &offer = *choice.offer.get();
    if (!offer.views_allowed)
        return !choice.original.has_row_security;
    return offer.branches != NIL || offer.left_out != NIL || offer.aggregates ||
           (offer.amended != nullptr && !offer.amended_by_plugin);
}

Contender &search_and_choose(Chooser &chooser, Choice &choice, ParamListInfo params) {
    // A plugin's rule may answer differently each time.
    if (is_being_explained() || !chooser.views_allowed() || !Registered<RuleEntry>().empty()) {
        chooser.search({.breadth = is_being_explained() ? Breadth::Every : Breadth::Best});
        return chooser.choose(false);
    }
    RecentOffer recent(choice.original, params);
    choice.offer.replace(&choice, recent.recall());
    if (!choice.offer) {
        chooser.search({});
        recent.remember(*choice.offer.get());
    }
    Contender &pick = chooser.choose(false);
    if (chooser.fallen_views() != NIL)
        recent.forget();
    else if (choice.stock->plan)
        recent.remember_base_cost(choice.stock->plan->statement->planTree->total_cost);
    return pick;
}

PlannedStmt *plan_one_of(Query *statement, const char *text, int cursor_options,
                         ParamListInfo params) {
    Choice &choice = *Choice::of(Original::of(statement, cursor_options), params != nullptr);
    bool is_cursor = (cursor_options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) != 0;
    if (only_speed_matters())
        probe_base(choice, {text, params});
    if (choice.quick_base) {
        PlannedStmt *base = choice.stock->plan->statement;
        bool final = !needs_carrier(choice) || (is_cursor && serves_current_of(base));
        return final ? base : make_carrier(choice, *choice.stock, *choice.stock);
    }

    Chooser chooser(choice, GetActiveSnapshot(), Moment::Planning, text, params, must_be_exact());
    Contender &pick = search_and_choose(chooser, choice, params);
    Contender &base = *first<Contender>(chooser.contenders());

    // The base decides whether a cursor scrolls, and which rows a statement says that it locks.
    if (pick.is_base() || is_cursor || choice.original.locks_rows) {
        auto *plan = const_cast<PlannedStmt *>(base.plan());
        if (!needs_carrier(choice) || (is_cursor && serves_current_of(plan)))
            return depending_on_offer(plan, choice);
    }
    choice.view_won = !pick.is_base();
    return make_carrier(choice, pick.branch(), base.branch());
}

[[gnu::noinline]] PlannedStmt *plan_if_views_may_serve(Query *statement, const char *text,
                                                       int cursor_options, ParamListInfo params) {
    if (IsParallelWorker() || !ActiveSnapshotSet() || extension_oid() == InvalidOid)
        return next_planner(statement, text, cursor_options, params);

    InlinedFunctions inlined = inline_functions(statement);
    if (inlined.parallel_unsafe)
        cursor_options &= ~CURSOR_OPT_PARALLEL_OK;

    bool has_work =
        worth_searching(statement) || settings.simplify_all || pipeline_wants_every_query();
    PlannedStmt *plan =
        (has_work ? plan_one_of : next_planner)(statement, text, cursor_options, params);
    if (inlined.dependencies != NIL) {
        plan->invalItems = list_concat_copy(plan->invalItems, inlined.dependencies);
        plan->dependsOnRole |= inlined.depend_on_role;
    }
    return plan;
}

// The catalog's own cache would take a key lookup to five more pages of memory.
bool lacks_views(Oid table) {
    struct Finding {
        Oid table;
        uint64 as_of;
    };
    static std::array<Finding, 32> findings;
    Finding &last = findings[table % findings.size()];
    uint64 now = relation_count;
    if (last.table != table || last.as_of != now) {
        if (IsParallelWorker() || !views_on(table).empty())
            return false;
        last = {table, now};
    }
    return true;
}

// Most statements are flat, and read no table that has a view.
bool is_bystander(const Query *statement) {
    return !statement->hasSubLinks && statement->cteList == NIL && !settings.simplify_all &&
           !pipeline_wants_every_query() &&
           all_of(each<RangeTblEntry>(statement->rtable), [&](const RangeTblEntry *rte) {
               if (rte->rtekind == RTE_RELATION)
                   return statement->commandType != CMD_SELECT || lacks_views(rte->relid);
               return rte->rtekind != RTE_SUBQUERY && rte->rtekind != RTE_FUNCTION;
           });
}

} // namespace

[[gnu::hot]] PlannedStmt *plan_statement(Query *statement, const char *text, int cursor_options,
                                         ParamListInfo params) {
    bool steps_aside = !settings.enabled || is_bystander(statement);
    return (steps_aside ? next_planner : plan_if_views_may_serve)(statement, text, cursor_options,
                                                                  params);
}

} // namespace mvrewrite
