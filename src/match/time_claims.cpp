#include "match/time_claims.h"

#include "expr/fold.h"
#include "expr/time/arithmetic.h"
#include "expr/time/follow.h"
#include "pg/walk.h"

extern "C" {
#include "common/hashfn.h"
#include "pgtime.h"
}

namespace mvrewrite::chrono {
namespace {

// A guard's detail is a List: this as a bytea, then the inputs of `query`.
struct StoredClaim {
    int32 varlena_header;
    Claim claim;
    uint64 hash;
    Micros threshold;
    Chain key; // filled in
    Chain query;
    std::array<char, TZ_STRLEN_MAX + 1> view_zone; // empty if the key does not depend on it
};
static_assert(std::has_unique_object_representations_v<StoredClaim>);

bool reads_session_zone(const Chain &chain) {
    return any_of(chain.steps(), [](const Step &step) { return step.in_session_zone != 0; });
}

bool same_value(const Form &one, const Form &other, Span span) {
    auto numbers = [](const Form &form) {
        const Cells &cells = form.cells;
        return std::tie(cells.grain, cells.lead, cells.by_instant, form.before, form.months,
                        form.after, form.as_instant, form.outer, form.conversions);
    };
    auto is_sharp = [](const Form &form) {
        return form.is_reversible() && !form.blurred && form.conversions <= 1;
    };
    return is_sharp(one) && is_sharp(other) && numbers(one) == numbers(other) &&
           clocks_agree(one.cells.rules, other.cells.rules, span) &&
           clocks_agree(one.converted_by, other.converted_by, span);
}

bool is_true_over(Span span, const StoredClaim &stored, const Chain &query_chain) {
    if (stored.claim == Claim::SameZone)
        return is_same_zone(stored.view_zone.data(), session_timezone);

    Form key = follow(stored.key, span), query = follow(query_chain, span);
    switch (stored.claim) {
    case Claim::SameValue:
        return same_value(key, query, span.widened(stored.key.spread()));
    case Claim::Determines:
        return query.leads_back(span) && nests(query.cells, key.cells, span);
    case Claim::Threshold:
        return query.true_from == stored.threshold;
    default:
        break;
    }
    return key.leads_back(span) &&
           (stored.claim == Claim::Reversible ||
            (query.true_from && key.cells.splits_at(*query.true_from)) ||
            (stored.claim == Claim::Constant && nests(key.cells, query.cells, span)));
}

// The times behind a column's values.
Span raw_span(const StoredClaim &stored, TimeRange range) {
    Span span{std::clamp(range.low, earliest_time, latest_time),
              std::clamp(range.high, earliest_time, latest_time)};
    span = span.widened(stored.key.reach());
    span.high += stored.key.spread() - stored.key.reach();
    return span;
}

// The inputs' values, or nothing if one cannot be computed.
std::optional<List *> values_of(const List *inputs, int from, ParamListInfo params) {
    List *values = NIL;
    for (int index = from; index < list_length(inputs); ++index) {
        Node *input = nth(inputs, index);
        values = lappend(values, is<Const>(input) ? input : fold_for_execution(input, params));
        if (!is<Const>(llast(values)))
            return std::nullopt;
    }
    return values;
}

// Without the parameters, hope that they suit the key.
std::optional<Chain> with_suitable_inputs(Chain query, const Chain &key) {
    auto zoned =
        std::ranges::find_if(key.steps(), [](const Step &step) { return step.zone != Zone{}; });
    Span now = recent_times()[0];
    for (Step &step : query.items) {
        if (std::exchange(step.zone_input, -1) >= 0)
            step.zone = zoned != key.steps().end() ? zoned->zone : Zone{};
        if (std::exchange(step.time_input, -1) >= 0) {
            step.amount = follow(key, now).cells.split_before(now.low);
            step.in_session_zone = 0;
        }
    }
    return filled_in(query, session_zone(), NIL);
}

// Answers are remembered by everything that they depend on.
struct Question {
    uint64 claim_hash;
    const pg_tz *session;
    Micros low;
    Micros high;

    bool operator==(const Question &) const = default;
};

std::array<std::pair<Question, bool>, 128> answers;

uint64 hash_of(const void *bytes, std::size_t size, uint64 seed) {
    return hash_bytes_extended(static_cast<const unsigned char *>(bytes), static_cast<int>(size),
                               seed);
}

// `filled` is the query's chain, if it has inputs.
bool holds_over(TimeRange range, const StoredClaim &stored, const Chain *filled) {
    if (range.low > range.high) // no row can prove a claim wrong
        range.low = range.high = days_grain.floor(recent_times()[0].low);
    uint64 hash = filled == nullptr
                      ? stored.hash
                      : hash_of(filled->items.data(), filled->steps().size_bytes(), stored.hash);
    Question question{hash, session_timezone, range.low, range.high};
    auto &[asked, answer] =
        answers.at((hash + static_cast<uint64>(range.high / one_hour)) % answers.size());
    if (asked != question) {
        std::optional<Chain> query =
            filled != nullptr ? *filled : filled_in(stored.query, session_zone(), NIL);
        answer = query && is_true_over(raw_span(stored, range), stored, *query);
        asked = question;
    }
    return answer;
}

// Null if the key's zone is not known.
StoredClaim *stored_form(const StoredView &view, const Case &claimed) {
    auto *stored = make<StoredClaim>();
    std::optional<Zone> zone = Zone{};
    if (claimed.key == nullptr || reads_session_zone(*claimed.key)) {
        zone = view.zone != nullptr ? zone_of_setting(view.zone) : std::nullopt;
        strlcpy(stored->view_zone.data(), zone ? view.zone : "", stored->view_zone.size());
    }
    std::optional<Chain> key =
        zone ? filled_in(claimed.key != nullptr ? *claimed.key : Chain{}, *zone, NIL)
             : std::nullopt;
    if (!key)
        return nullptr;
    SET_VARSIZE(stored, sizeof(StoredClaim));
    stored->claim = claimed.claim;
    stored->threshold = claimed.threshold;
    stored->key = *key;
    stored->query = claimed.query != nullptr ? *claimed.query : Chain{};
    stored->hash = hash_of(stored, sizeof(StoredClaim), 0);
    return stored;
}

bool holds_today(const StoredClaim &stored, const List *inputs, TimeRange range) {
    std::optional<Chain> filled;
    if (inputs != NIL) {
        std::optional<List *> values = values_of(inputs, 0, nullptr);
        if (!values && stored.claim == Claim::Aligned)
            return true;
        filled = values ? filled_in(stored.query, session_zone(), *values)
                        : with_suitable_inputs(stored.query, stored.key);
        if (!filled)
            return false;
    }
    const Chain *query = filled ? &*filled : nullptr;
    if (range.low != unknown_range.low || range.high != unknown_range.high)
        return holds_over(range, stored, query);
    return any_of(recent_times(), [&](Span recent) {
        return holds_over({days_grain.floor(recent.low), days_grain.floor(recent.high)}, stored,
                          query);
    });
}

} // namespace

bool make_claim(const StoredView &view, const Case &claimed, List *&guards) {
    StoredClaim *stored = stored_form(view, claimed);
    if (stored == nullptr ||
        !holds_today(*stored, claimed.inputs, range_in(view.ranges, claimed.range_column)))
        return false;
    // Without zone rules the whole of time is quickly checked.
    auto has_rules = [](const Step &step) {
        return step.zone.rules != nullptr || step.in_session_zone != 0;
    };
    if (stored->view_zone[0] == '\0' && claimed.inputs == NIL &&
        !any_of(stored->key.steps(), has_rules) && !any_of(stored->query.steps(), has_rules) &&
        holds_over(unknown_range, *stored, nullptr))
        return true;

    List *detail = lcons(constant_of(BYTEAOID, PointerGetDatum(stored)), list_copy(claimed.inputs));
    add_guard(guards, {GuardKind::TimeZone, view.oid, claimed.range_column, as_node(detail)});
    return true;
}

} // namespace mvrewrite::chrono

bool mvrewrite::time_zone_guard_holds(const Guard &guard, const char *view_zone, int64 low,
                                      int64 high, ParamListInfo params) {
    using namespace chrono;
    const List *detail = as<List>(guard.detail);
    const auto &stored =
        *reinterpret_cast<const StoredClaim *>(DatumGetPointer(first<Const>(detail)->constvalue));
    // The plan names the refresh's zone where it turns buckets back into times.
    if (stored.view_zone[0] != '\0' &&
        (view_zone == nullptr || strcmp(stored.view_zone.data(), view_zone) != 0))
        return false;

    TimeRange range = guard.number != 0 ? TimeRange{low, high} : unknown_range;
    if (list_length(detail) == 1)
        return holds_over(range, stored, nullptr);

    std::optional<List *> values = values_of(detail, 1, params);
    std::optional<Chain> query =
        values ? filled_in(stored.query, session_zone(), *values) : std::nullopt;
    return query && holds_over(range, stored, &*query);
}
