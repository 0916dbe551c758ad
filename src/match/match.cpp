// The search for a pairing of the view's tables with the query's under which the view serves.
#include "match/match.h"

#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "flatten/anti_joins.h"
#include "flatten/lift_filters.h"
#include "match/alignment.h"
#include "match/paired_view.h"
#include "match/substitution.h"
#include "match/whole_query.h"

namespace mvrewrite {
namespace {

constexpr int max_pairings = 48;  // that are tried in full
constexpr int max_choices = 2000; // of a partner for one table

class PairingSearch {
public:
    PairingSearch(const MatchRequest &request, Mismatch &nearest)
        : request_(request), view_(request.view.block), pairing_(request.query.query, view_.query),
          nearest_(nearest) {}

    Match *run() {
        pair_from(bms_next_member(view_.tables, -1));
        if (best_ == nullptr && (pairings_ <= 0 || choices_ <= 0))
            nearest_ = {Obstacle::TooManyMappings};
        return best_;
    }

private:
    bool is_done() const {
        return (best_ && !best_->techniques.has(Technique::remainder)) || pairings_ <= 0 ||
               choices_ <= 0;
    }

    void note(const Mismatch &mismatch) {
        if (!std::exchange(has_miss_, true) || mismatch.distance() < nearest_.distance())
            nearest_ = mismatch;
    }

    int copies_from(int first_table, int table) const {
        int copies = 0;
        for (int other : members(view_.tables))
            copies += other >= first_table &&
                      rte_at(view_.query, other)->relid == rte_at(view_.query, table)->relid;
        return copies;
    }

    void pair_from(int table) {
        check_stack_depth();
        CHECK_FOR_INTERRUPTS();
        if (table < 0)
            return try_pairing();
        int next = bms_next_member(view_.tables, table);
        int partners = 0;
        for (int index : members(request_.query.tables)) {
            if (is_done() || pairing_.is_taken(index) || !comparer_.pair(pairing_, index, table))
                continue;
            choices_--;
            joins_itself_ |= ++partners > 1 || copies_from(0, table) > 1;
            if (!joins_itself_ || joins_agree(table))
                pair_from(next);
            pairing_.entries[table] = {};
        }
        if (!is_done() && partners < copies_from(table, table))
            pair_from(next);
    }

    // Cuts a self-join's search short: the query must have each join that this table completes.
    bool joins_agree(int table) {
        if (!all_rows_)
            all_rows_ = Rows().with(all_conditions(request_.query.joins));
        return all_of(each(view_.joins->conditions), [&](Node *condition) {
            Bitmapset *tables = tables_in(condition);
            return !is_join_equality(condition) || !bms_is_member(table, tables) ||
                   any_of(members(tables),
                          [&](int other) { return pairing_.entries[other].index == 0; }) ||
                   all_rows_->imply(PairedView(pairing_).renumbered(condition));
        });
    }

    // A table that gets in the way may be one that the view can do without, and the query can join.
    void try_pairing() {
        Bitmapset *blamed = attempt(pairing_);
        if (is_done() || bms_is_empty(blamed))
            return;
        Pairing fewer = pairing_;
        for (int round = 0; round < 2 && !is_done() && !bms_is_empty(blamed); round++) {
            for (Pairing::Entry &entry : fewer.entries) {
                if (!bms_is_member(entry.index, blamed))
                    continue;
                if (constraints_of(rte_at(pairing_.a, entry.index)).keys.empty())
                    return;
                entry = {};
            }
            blamed = attempt(fewer);
        }
    }

    Bitmapset *attempt(const Pairing &pairing) {
        if (bms_is_empty(PairedView(pairing).mapped()))
            return nullptr;
        pairings_--;
        Alignment alignment{request_};
        Mismatch mismatch;
        Bitmapset *blamed = nullptr;
        Match *match = align(alignment, pairing, mismatch, blamed)
                           ? substitute(alignment, mismatch, blamed)
                           : nullptr;
        if (match == nullptr) {
            mismatch.range_table = alignment.range_table;
            note(mismatch);
            return blamed;
        }
        match->techniques.add(Technique::self_join, joins_itself_);
        if (best_ == nullptr || !match->techniques.has(Technique::remainder))
            best_ = match;
        return nullptr;
    }

    const MatchRequest &request_;
    const Block &view_;
    Pairing pairing_;
    Comparer comparer_;
    std::optional<Rows> all_rows_;
    bool joins_itself_ = false;
    int pairings_ = max_pairings;
    int choices_ = max_choices;

    Match *best_ = nullptr;
    Mismatch &nearest_;
    bool has_miss_ = false;
};

Match *match_respelled(const MatchRequest &request, const Query *query, const Definition &view) {
    MatchRequest again{query_block(query),     view,
                       request.repeats_matter, request.changed_settings,
                       request.changed_name,   request.view_zone,
                       request.time_ranges};
    Mismatch ignored;
    return again.query.joins && view.block.joins ? PairingSearch(again, ignored).run() : nullptr;
}

// NOT EXISTS wants the padded rows of a view with the same outer join.
Match *match_anti_joins(const MatchRequest &request) {
    Query *query = inner_nests(request.view.block.joins) != NIL
                       ? not_exists_as_left_joins(request.query.query)
                       : nullptr;
    return query != nullptr ? match_respelled(request, query, request.view) : nullptr;
}

// Subqueries pair only if they are the same, which they may be without their filters.
Match *match_filtered_subqueries(const MatchRequest &request) {
    if (!any_of(each<RangeTblEntry>(request.view.query->rtable),
                [](auto *rte) { return rte->rtekind == RTE_SUBQUERY; }))
        return nullptr;
    Bitmapset *lifted = nullptr;
    Query *query = with_filters_lifted(request.query.query, lifted);
    Bitmapset *lifted_in_view = nullptr;
    auto *view = make<Definition>(request.view);
    view->query = with_filters_lifted(view->query, lifted_in_view);
    if (lifted == nullptr && lifted_in_view == nullptr)
        return nullptr;
    view->block = view_block(view->query);
    Match *match = match_respelled(request, query, *view);
    // One that is still read would compute groups that the query never does.
    if (match == nullptr || !bms_is_subset(lifted, match->replaced))
        return nullptr;
    match->techniques.add(Technique::lifted_filter);
    return match;
}

} // namespace

List *Match::expressions() const {
    List *laterals = mapped<RangeTblEntry>(
        range_table, [](auto *rte) { return rte->lateral ? lateral_parts(rte) : NIL; });
    return list_of(outputs, having, extra_keys, all_conditions(joins), laterals);
}

Match *match_view(const MatchRequest &request, Mismatch &nearest) {
    const Block &view = request.view.block;
    Match *match = nullptr;
    if (view.joins == nullptr) {
        nearest = {Obstacle::DifferentQuery, NIL, view.obstacle};
    } else if (request.query.joins == nullptr) {
        nearest = {Obstacle::UnsupportedQuery, NIL, request.query.obstacle};
    } else {
        bool samples = any_of(each<RangeTblEntry>(request.query.query->rtable),
                              [](auto *rte) { return rte->tablesample != nullptr; });
        nearest = samples ? Mismatch{Obstacle::UnsupportedQuery, NIL, "TABLESAMPLE"}
                          : Mismatch{Obstacle::DifferentQuery, NIL, "a subquery"};
        match = PairingSearch(request, nearest).run();
        for (auto *respelling : {match_anti_joins, match_filtered_subqueries})
            if (match == nullptr || match->techniques.has(Technique::join_back))
                if (Match *other = respelling(request))
                    match = other;
    }
    // The whole query also saves the work after HAVING, and needs no table.
    bool complete = match && match->remainders == NIL && !view.query->hasWindowFuncs &&
                    !view.query->hasSubLinks && !view.query->groupingSets &&
                    !match->techniques.has(Technique::join_back);
    Match *whole = complete ? nullptr : match_whole_query(request);
    if (whole == nullptr)
        return match;
    if (request.changed_settings != 0)
        nearest = {Obstacle::Setting, NIL, request.changed_name};
    return request.changed_settings == 0 ? whole : match;
}

} // namespace mvrewrite
