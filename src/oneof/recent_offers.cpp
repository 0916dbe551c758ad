#include "oneof/recent_offers.h"

#include "expr/fold.h"
#include "expr/recorded_settings.h"
#include "pg/walk.h"
#include "pg/watch.h"

extern "C" {
#include "common/hashfn.h"
#include "pgtime.h"
#include "utils/datum.h"
#include "utils/plancache.h"
}

namespace mvrewrite {
namespace {

constexpr Size largest_kept = Size{64} * 1024;
// No invalidation tells of what only makes another branch cheaper, such as the planner's settings.
constexpr int max_recalls = 500;

// A newcomer takes the slot only by coming twice in a row, so two statements never take turns at
// evicting each other.
struct Slot {
    uint32 hash = 0;
    uint32 newcomer = 0;
    MemoryContext memory = nullptr;
    const List *statement = nullptr;
    const pg_tz *zone = nullptr; // it decides which buckets nest in which
    // The search computes immutable calls on constants, and some of those read settings.
    SettingSet settings = 0;
    const char *setting_values = nullptr;
    Offer *offer = nullptr;
    int recalls = 0;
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
// invalidates an expression that depends on nothing. The plan cache overlooks some definitions,
// such as those of text search, which an unprepared statement must follow.
void clear_all_if_outdated() {
    static CachedExpression *witness = nullptr;
    static Watch *definitions = nullptr;
    if (witness != nullptr && witness->is_valid && definitions->holds())
        return;
    std::ranges::for_each(slots, clear);
    if (witness != nullptr) {
        FreeCachedExpression(std::exchange(witness, nullptr));
        pfree(definitions);
    }
    definitions = in_context(CacheMemoryContext, [] { return make<Watch>(); });
    definitions->add_definitions();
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

Offer *RecentOffer::recall() {
    clear_all_if_outdated();
    Slot &slot = slot_for(hash_);
    if (slot.offer == nullptr || slot.hash != hash_ || slot.zone != session_timezone ||
        !equal(slot.statement, statement_) ||
        first_changed_setting(slot.setting_values, slot.settings) != nullptr)
        return nullptr;
    if (slot.offer->stamp.outdated(slot.offer->relations, true) || ++slot.recalls > max_recalls) {
        clear(slot);
        return nullptr;
    }
    slot.newcomer = 0;
    has_slot_ = true;
    auto *offer = make<Offer>(slot.offer->copy());
    offer->cut_short = true; // if a view drops out, search again
    return offer;
}

void RecentOffer::remember(const Offer &offer) {
    Slot &slot = slot_for(hash_);
    if (offer.branches == NIL || offer.left_out != NIL ||
        std::exchange(slot.newcomer, hash_) != hash_)
        return;
    clear(slot);
    SettingSet settings = settings_read_by(statement_);
    const char *setting_values = settings != 0 ? record_settings() : "";
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "mvrewrite recent offer", ALLOCSET_SMALL_SIZES);
    Slot filled = in_context(memory, [&] {
        return Slot{.hash = hash_,
                    .memory = memory,
                    .statement = deep_copy(statement_),
                    .zone = session_timezone,
                    .settings = settings,
                    .setting_values = pstrdup(setting_values),
                    .offer = make<Offer>(offer.copy())};
    });
    if (MemoryContextMemAllocated(memory, true) > largest_kept)
        return MemoryContextDelete(memory);
    MemoryContextSetParent(memory, CacheMemoryContext);
    slot = filled;
    has_slot_ = true;
}

void RecentOffer::remember_base_cost(Cost cost) const {
    if (Slot &slot = slot_for(hash_); has_slot_ && slot.offer != nullptr && slot.hash == hash_)
        slot.offer->earlier_base_cost = cost;
}

void RecentOffer::forget() const {
    if (Slot &slot = slot_for(hash_); slot.hash == hash_)
        clear(slot);
}

} // namespace mvrewrite
