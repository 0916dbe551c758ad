#include "oneof/recent_offers.h"

#include "expr/fold.h"
#include "pg/walk.h"

extern "C" {
#include "common/hashfn.h"
#include "pgtime.h"
#include "utils/datum.h"
#include "utils/plancache.h"
}

namespace mvrewrite {
namespace {

constexpr Size largest_kept = Size{64} * 1024;

// A newcomer takes the slot only by coming twice in a row, so two statements never take turns at
// evicting each other.
struct Slot {
    uint32 hash;
    uint32 newcomer;
    MemoryContext memory;
    const List *statement;
    const pg_tz *zone; // it decides which buckets nest in which
    Offer *offer;
};

std::array<Slot, 128> slots;

Slot &slot_for(uint32 hash) {
    return slots[hash % slots.size()];
}

void clear(Slot &slot) {
    if (slot.memory != nullptr)
        MemoryContextDelete(slot.memory);
    slot = {};
}

// Whatever makes the plan cache discard every plan, such as a change to one of our settings, also
// invalidates an expression that depends on nothing.
void follow_plan_cache() {
    static CachedExpression *witness = nullptr;
    if (witness != nullptr && witness->is_valid)
        return;
    std::ranges::for_each(slots, clear);
    if (witness != nullptr)
        FreeCachedExpression(std::exchange(witness, nullptr));
    witness = GetCachedExpression(makeBoolConst(true, false));
}

// Enough to tell most statements apart; equal() has the last word.
uint32 hash_of(const Node *node) {
    if (const auto *var = as<Var>(node))
        return var->varno << 16 | static_cast<uint16>(var->varattno);
    if (const auto *constant = as<Const>(node); constant != nullptr && !constant->constisnull)
        return datum_image_hash(constant->constvalue, constant->constbyval, constant->constlen);
    if (const auto *rte = as<RangeTblEntry>(node))
        return rte->relid + string_hash(rte->eref->aliasname, NAMEDATALEN);
    if (const auto *op = as<OpExpr>(node))
        return op->opno;
    if (const auto *call = as<Aggref>(node))
        return call->aggfnoid;
    return nodeTag(node);
}

} // namespace

RecentOffer::RecentOffer(const Original &original, ParamListInfo params) {
    Query *query = flat_copy(original.query);
    query->stmt_len = 0; // tools put ever new comments into the text
    statement_ = list_of(query);
    any_node(original.query, [&](Node *node) {
        if (params != nullptr && is<Param>(node)) {
            node = fold(node, params);
            statement_ = lappend(statement_, node);
        }
        hash_ = hash_combine(hash_, hash_of(node));
        return false;
    });
    hash_ = murmurhash32(hash_);
}

Offer *RecentOffer::recall() const {
    follow_plan_cache();
    Slot &slot = slot_for(hash_);
    if (slot.offer == nullptr || slot.hash != hash_ || slot.zone != session_timezone ||
        !equal(slot.statement, statement_))
        return nullptr;
    if (slot.offer->stamp.outdated(slot.offer->relations, true)) {
        clear(slot);
        return nullptr;
    }
    slot.newcomer = 0;
    auto *offer = make<Offer>(slot.offer->copy());
    offer->cut_short = true; // if a view drops out, search again
    return offer;
}

void RecentOffer::remember(const Offer &offer) const {
    Slot &slot = slot_for(hash_);
    if (offer.branches == NIL || offer.left_out != NIL ||
        std::exchange(slot.newcomer, hash_) != hash_)
        return;
    clear(slot);
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "mvrewrite recent offer", ALLOCSET_SMALL_SIZES);
    Slot filled = in_context(memory, [&] {
        return Slot{
            hash_, 0, memory, deep_copy(statement_), session_timezone, make<Offer>(offer.copy())};
    });
    if (MemoryContextMemAllocated(memory, true) > largest_kept)
        return MemoryContextDelete(memory);
    MemoryContextSetParent(memory, CacheMemoryContext);
    slot = filled;
}

void RecentOffer::remember_base_cost(Cost cost) const {
    if (Slot &slot = slot_for(hash_); slot.offer != nullptr && slot.hash == hash_)
        slot.offer->earlier_base_cost = cost;
}

void RecentOffer::forget() const {
    if (Slot &slot = slot_for(hash_); slot.hash == hash_)
        clear(slot);
}

} // namespace mvrewrite
