// A grain read off the clock of a time zone. Clock changes make such buckets uneven, and can tear
// one in two, so what holds of them is checked change by change over a span of time.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>

#include "expr/time/grain.h"

struct pg_tz;

namespace mvrewrite::chrono {

constexpr Micros minus_infinity = std::numeric_limits<Micros>::min();
constexpr Micros plus_infinity = std::numeric_limits<Micros>::max();

// Both ends included.
struct Span {
    Micros low = earliest_time;
    Micros high = latest_time;

    Span widened(Micros margin) const { return {low - margin, high + margin}; }
};

// The clock shows `offset` more than UTC, until just before `end`.
struct Period {
    Micros offset;
    Micros end;
};

// From the server's tables, in zone.cpp.
Period period_at(const pg_tz *rules, Micros instant);

// Calls test(instant, offset before, offset after) for each clock change in the span.
template <class Test>
bool every_change(const pg_tz *rules, Span span, const Test &test) {
    for (Period before = period_at(rules, span.low - 1); before.end <= span.high;) {
        Period after = period_at(rules, before.end);
        if (!test(before.end, before.offset, after.offset))
            return false;
        before = after;
    }
    return true;
}

// Before 1800 and after 2100 all zones repeat every 400 years, so one round stands for the rest.
inline Span one_round(Span span) {
    constexpr Micros first = -200 * one_year, last = 500 * one_year, round = 400 * one_year;
    return {std::clamp(span.low, first, span.high > last ? last - round : last),
            std::clamp(span.high, span.low < first ? first + round : first, last)};
}

// A time t lies in the bucket of `grain` that holds the clock's reading at t + lead.
struct Cells {
    Grain grain;
    const pg_tz *rules = nullptr; // null for a clock that shows t itself
    Micros lead = 0;
    // Buckets are told apart by their first instant, as reckoned with the offset at t. That is how
    // date_trunc treats units below a day: the hour that comes twice is two buckets.
    bool by_instant = false;

    // Through a stretch where no split is possible, however fine the grain.
    static constexpr Micros search_step = 15 * one_minute;

    bool operator==(const Cells &) const = default;

    Period period(Micros time) const {
        if (rules == nullptr)
            return {0, plus_infinity};
        Period found = period_at(rules, time + lead);
        return {found.offset + lead, found.end == plus_infinity ? found.end : found.end - lead};
    }

    // What identifies the bucket of a time.
    Micros label(Micros time, Micros offset) const {
        return grain.floor(time + offset) - (by_instant ? offset : 0);
    }
    Micros label(Micros time) const { return label(time, period(time).offset); }

    // Does every bucket lie wholly before `time`, or wholly from it on? Not so at a midnight that
    // the clock passes twice.
    bool splits_at(Micros time) const {
        Micros here = label(time);
        if (label(time - 1) >= here || (by_instant && here != time))
            return false;
        auto keeps_order = [&](Micros change, Micros, Micros) {
            change -= lead;
            return change > time ? label(change) >= here : label(change - 1) < here;
        };
        return rules == nullptr ||
               every_change(rules, Span{time + lead, time + lead}.widened(2 * one_day),
                            keeps_order);
    }

    // A time at which splits_at holds, at or after `time`; the first, except near a clock change.
    Micros split_after(Micros time) const {
        for (time = std::max(time, earliest_time); time <= latest_time;) {
            Period now = period(time);
            if (splits_at(time))
                return time;
            time = std::min(grain.ceil(time + 1 + now.offset) - now.offset, now.end);
            if (time <= latest_time && !splits_at(time))
                time += search_step;
        }
        return plus_infinity;
    }

    // The same at or before `time`.
    Micros split_before(Micros time) const {
        for (time = std::min(time, latest_time); time >= earliest_time; time -= search_step) {
            if (splits_at(time))
                return time;
            // A clock change since the bucket began has moved its start, if only by a day or so.
            Micros start = label(time) - (by_instant ? 0 : period(time).offset);
            for (Micros from : {start, start - 2 * one_hour, start - one_day})
                if (Micros found = split_after(from); found <= time)
                    return found;
            time = std::min(time, start);
        }
        return minus_infinity;
    }
};

// What both clocks show more than t, from `start` on.
struct ClockPair {
    Micros start;
    Micros fine;
    Micros coarse;
};

// Do the buckets of `fine` that reach across a clock change stay in one bucket of `coarse`?
inline bool nests_across(const Cells &fine, const Cells &coarse, const ClockPair &before,
                         const ClockPair &after, Micros after_end) {
    Micros change = after.start;
    Micros first = fine.label(change, after.fine);
    if (fine.by_instant)
        return first == change || (first >= before.start && coarse.label(first, before.coarse) ==
                                                                coarse.label(change, after.coarse));

    Micros repeated = before.fine - after.fine;
    if (change - repeated < before.start || change + repeated > after_end)
        return false; // a third pair of offsets is involved
    Micros last = fine.label(change - 1, before.fine);
    if (first > last || (repeated == before.coarse - after.coarse && !coarse.by_instant))
        return true;
    auto in_coarse = [&](Micros start, const ClockPair &clocks) {
        return coarse.label(start - clocks.fine, clocks.coarse);
    };
    return in_coarse(first, before) == in_coarse(last, after) &&
           in_coarse(first, after) == in_coarse(last, before) &&
           in_coarse(first, before) == in_coarse(first, after);
}

// Does each bucket of `fine` that meets the span lie in one bucket of `coarse`? Hours of UTC do in
// the days of Berlin, but not before 1893, and not in those of Kolkata.
inline bool nests(const Cells &fine, const Cells &coarse, Span span) {
    if (fine.rules == coarse.rules && fine.lead == coarse.lead && !fine.by_instant &&
        !coarse.by_instant)
        return fine.grain.nests_in(coarse.grain);

    span = span.widened(fine.grain.longest() + one_hour);
    Span checked = one_round(span);
    auto repeats = [](const Grain &grain) {
        return grain.months != 0 || 400 * one_year % grain.width == 0;
    };
    if ((checked.low > span.low || checked.high < span.high) &&
        !(repeats(fine.grain) && repeats(coarse.grain)))
        return false;

    std::optional<ClockPair> before;
    for (Micros time = checked.low; time <= checked.high;) {
        Period ours = fine.period(time), theirs = coarse.period(time);
        ClockPair now{before ? time : minus_infinity, ours.offset, theirs.offset};
        time = std::min(ours.end, theirs.end);
        if (!fine.grain.shifted(theirs.offset - ours.offset).nests_in(coarse.grain) ||
            (before && !nests_across(fine, coarse, *before, now, time)))
            return false;
        before = now;
    }
    return true;
}

// Do two zones have the same offsets throughout the span?
inline bool clocks_agree(const pg_tz *one, const pg_tz *other, Span span) {
    if (one == other || one == nullptr || other == nullptr)
        return one == other;
    span = one_round(span);
    for (Micros time = span.low; time <= span.high;) {
        Period ours = period_at(one, time), theirs = period_at(other, time);
        if (ours.offset != theirs.offset)
            return false;
        time = std::min(ours.end, theirs.end);
    }
    return true;
}

// The clock reading c such that readings from c on, and only they, convert to `instant` or later.
// Next to a clock change there may be none.
inline std::optional<Micros> steady_reading(const pg_tz *rules, Micros instant) {
    auto is_far = [&](Micros change, Micros before, Micros after) {
        return before == after || std::abs(instant - change) > std::abs(after - before);
    };
    if (!every_change(rules, Span{instant, instant}.widened(2 * one_day), is_far))
        return std::nullopt;
    return instant + period_at(rules, instant).offset;
}

} // namespace mvrewrite::chrono
