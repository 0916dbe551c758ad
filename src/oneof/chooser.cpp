#include "oneof/chooser.h"

#include "config/settings.h"
#include "expr/constraints.h"
#include "oneof/cost_functions.h"
#include "plugin/registered.h"

namespace mvrewrite {
namespace {

// Each further search takes another view dropping out within microseconds.
constexpr int max_searches = 3;

bool calls_user_functions(const Original &original) {
    return any_of(each_oid(original.functions), [](Oid id) { return id >= FirstNormalObjectId; });
}

} // namespace

Chooser::Chooser(Choice &choice, Snapshot snapshot, Moment moment, const char *text,
                 ParamListInfo params, bool exact)
    : contest_{choice, ViewGate(snapshot, moment, exact || choice.original.writes()), text, params},
      views_allowed_(settings.enabled && !rewriting_suspended() && snapshot != nullptr &&
                     snapshot->snapshot_type == SNAPSHOT_MVCC &&
                     !choice.original.has_row_security && choice.original.permitted()) {}

void Chooser::search(OfferRequest request) {
    Choice &choice = contest_.choice;
    if (request.breadth == Breadth::Best &&
        (contest_.wants_every_view || !cost_function_wants_cheapest_view()))
        request.breadth = Breadth::Every;
    request.params = contest_.planning_input().params;
    request.views_allowed = views_allowed_;
    choice.offer.replace(&choice, make_offer(choice.original, contest_.gate, request));
    if (at_start())
        choice.base_floor.reset();
    contest_.wants_search = false;
}

// Is there no offer yet, or has something changed that it rests on?
bool Chooser::offer_is_due() {
    Choice &choice = contest_.choice;
    if (!choice.offer)
        return !choice.quick_base || choice.is_reused();
    Offer &offer = *choice.offer.get();
    if (!offer.views_allowed ||
        offer.stamp.outdated(offer.relations, calls_user_functions(choice.original)))
        return true;
    // The first execution follows on the heels of the first gate.
    if (choice.executions <= 1 && Registered<ReadinessProvider>().empty())
        return false;
    return any_of(each_oid(offer.left_out), [&](Oid view) {
        return may_be_chosen(contest_.gate.verdict(view), offer, contest_.gate);
    });
}

Reason Chooser::constraints_in_doubt() const {
    for (Oid table : each_oid(contest_.choice.offer->tables))
        if (!constraints_hold_for(table, contest_.gate.snapshot()))
            return {"old_snapshot",
                    psprintf("the snapshot is older than a constraint of table %s",
                             get_rel_name(table)),
                    "start a new transaction"};
    return {};
}

void Chooser::line_up(bool thorough) {
    const Choice &choice = contest_.choice;
    bool open = choice.offer && views_allowed_;
    Reason doubt = open && (at_start() || thorough) ? constraints_in_doubt() : Reason();
    bool amended = choice.offer && choice.offer->amended != nullptr &&
                   (choice.offer->amended_by_plugin || (open && !doubt));
    contest_.contenders =
        list_of(make<Contender>(contest_, amended ? *choice.offer->amended : *choice.stock));
    if (!open || choice.offer->branches == NIL)
        return;

    // A cost function that wants the cheapest view is shown last time's verdicts, unless they were
    // in doubt, and only its pick goes through the gate.
    bool admit_all = thorough || !at_start() || !cost_function_wants_cheapest_view();
    for (auto *branch : each<Branch>(choice.offer->branches)) {
        auto *contender = make<Contender>(contest_, *branch);
        contest_.contenders = lappend(contest_.contenders, contender);
        if (doubt)
            contender->drop(doubt);
        else if (admit_all || branch->readiness == Readiness::Unknown)
            contender->admit();
    }
}

Contender *Chooser::ask_cost_function() {
    SmallVector<Candidate *, 8> candidates;
    for (auto *contender : each<Contender>(contest_.contenders))
        if (!contender->dropped())
            candidates.push_back(contender);
    std::size_t pick = 0;
    if (candidates.size() > 1)
        pick = pick_candidate({{candidates.data(), candidates.size()},
                               contest_.choice.original.query,
                               contest_.gate.moment(),
                               contest_.gate.trusts_unknown()});
    return static_cast<Contender *>(candidates[pick]);
}

// Null if a new search should come first.
Contender *Chooser::settle(bool thorough, bool may_search) {
    line_up(thorough);
    if (thorough && list_length(contest_.contenders) > 1)
        for (auto *contender : each<Contender>(contest_.contenders))
            contender->plan();

    for (;;) {
        CHECK_FOR_INTERRUPTS();
        if (contest_.wants_search && may_search)
            return nullptr;
        Contender *pick = ask_cost_function();
        if (pick->is_base() && contest_.wants_search && may_search)
            return nullptr;
        if (pick->is_base())
            return pick;
        if (pick->dropped())
            continue;
        if (!pick->is_admitted() && (!pick->admit() || pick->has_surprised()))
            continue;
        if (!at_start() && pick->plan() != nullptr)
            return pick;
        if (!at_start())
            continue;

        Offer &offer = *contest_.choice.offer.get();
        if (offer.stamp.outdated(offer.relations, false)) { // while we were taking the lock
            contest_.wants_search = true;
            pick->drop({"busy", "the view has just been changed"});
        } else if (pick->lock_to_run()) {
            return pick;
        }
    }
}

void Chooser::note_fallen_views() {
    for (const auto *contender : each<Contender>(contest_.contenders))
        if (contender->dropped())
            fallen_views_ = list_concat_unique_oid(fallen_views_, contender->branch().views);
}

Contender &Chooser::choose(bool thorough) {
    Choice &choice = contest_.choice;
    if (at_start() && views_allowed_ && (offer_is_due() || (thorough && !choice.offer)))
        search({});

    Contender *pick = nullptr;
    for (int searches = 0; (pick = settle(thorough, searches < max_searches)) == nullptr;
         searches++) {
        note_fallen_views();
        search({.breadth = choice.offer->every_view ? Breadth::Every : Breadth::Best});
    }
    note_fallen_views();
    contest_.release(at_start() ? pick->branch().views : NIL);
    return *pick;
}

} // namespace mvrewrite
