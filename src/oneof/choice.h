// What a carrier holds: the statement, the base, and the branches on views. It is a Node, so that
// the plan cache can copy it. What is found or planned at executor start is kept in it, too.
#pragma once

#include "mvrewrite/readiness.h"
#include "oneof/base_floor.h"
#include "oneof/invalidations.h"
#include "oneof/original.h"
#include "oneof/run.h"
#include "pg/memory.h"

extern "C" {
#include "nodes/extensible.h"
}

namespace mvrewrite {

// A part that may be replaced while its carrier lives on in the plan cache.
template <class T>
class Kept {
public:
    T *get() const { return value_; }
    T *operator->() const { return value_; }
    explicit operator bool() const { return value_ != nullptr; }

    Kept copy() const {
        Kept result;
        result.value_ = value_ != nullptr ? make<T>(value_->copy()) : nullptr;
        return result;
    }

    // `owner` is the allocation that this is a member of. `value` is in the current context, and is
    // copied unless that is the owner's. An open cursor may still be using the old value.
    void replace(void *owner, T *value) {
        if (memory_ != nullptr)
            MemoryContextSetParent(std::exchange(memory_, nullptr), outlasting_all_runs());
        value_ = nullptr;
        MemoryContext home = GetMemoryChunkContext(owner);
        if (value != nullptr && home != CurrentMemoryContext) {
            // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result)
            memory_ = AllocSetContextCreate(home, "OneOf branch", ALLOCSET_START_SMALL_SIZES);
            value = in_context(memory_, [&] { return make<T>(value->copy()); });
        }
        value_ = value;
    }

private:
    T *value_ = nullptr;
    MemoryContext memory_ = nullptr;
};

struct BranchPlan {
    PlannedStmt *statement;
    InvalidationStamp stamp;
    bool locked_by_carrier = false; // its range table is the carrier's

    // Of a branch on views:
    List *repairs = NIL;     // each view's Verdict::repair, which the plan has built in
    double pending_rows = 0; // when it was planned
    ScanProfile profile = {};
    List *tables = NIL;    // OIDs of what it reads beside its views and the statement's relations
    List *indexes = NIL;   // OIDs of those of its views, and of tables that the statement lacks
    List *functions = NIL; // OIDs of what it calls beside the statement's functions

    BranchPlan copy() const;
    bool outdated() { return stamp.outdated(statement->relationOids, statement->invalItems); }
};

struct Branch {
    Query *query = nullptr; // normal form; null for the stock plan
    List *views = NIL;
    List *guards = NIL;
    Cost least_cost = 0;
    Readiness readiness = Readiness::Ready; // at the last gate that it passed
    Kept<BranchPlan> plan;

    Branch copy() const;
};

// The result of one search.
struct Offer {
    List *branches = NIL; // in order of their views' qualified names
    // The base, if it is not the original: a plugin's version, or the simplified one.
    Branch *amended = nullptr;
    bool amended_by_plugin = false;
    Permissions permissions; // what every branch has the executor check

    List *relations = NIL;      // it is outdated when one of these changes
    List *tables = NIL;         // those whose constraints it may have assumed
    List *left_out = NIL;       // views that may become usable without an invalidation
    bool views_allowed = true;  // as of OfferRequest
    bool every_view = false;    // it was searched for with Breadth::Every
    bool cut_short = false;     // Search::cut_short
    bool aggregates = false;    // Search::aggregates
    Cost earlier_base_cost = 0; // if the base was planned when this statement came before
    InvalidationStamp stamp;

    Offer copy() const;
};

// The plan cache's figures for choosing between a generic and a custom plan.
struct CustomPlanHistory {
    int count = 0;
    Cost total_cost = 0;
};

struct Choice {
    ExtensibleNode node;
    Original original;
    Branch *stock;
    Kept<Offer> offer; // none if the search was put off, or not allowed
    std::optional<BaseFloor> base_floor;

    bool custom = false;     // planned for one execution's parameter values
    bool view_won = false;   // at planning time, so the carrier shows a view's cost
    bool quick_base = false; // a search would take longer than one execution of the base
    uint64 executions = 0;
    CustomPlanHistory custom_bases;

    static Choice *of(const Original &original, bool custom);

    // From now on, time spent on planning is likely to pay.
    bool is_reused() const { return executions > 3; }
};

void register_choice_node();

} // namespace mvrewrite
