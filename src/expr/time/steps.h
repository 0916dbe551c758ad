// Every function of time that we know is a few steps: shift, round down, read a clock, convert a
// reading back. Following the steps of an expression tells within which buckets it is constant.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "expr/time/cells.h"

namespace mvrewrite::chrono {

// A zone that never changes its offset has no rules, and acts as a shift.
struct Zone {
    const pg_tz *rules = nullptr;
    Micros offset = 0;

    bool operator==(const Zone &) const = default;
};

enum class Action : std::int16_t {
    Shift,         // by `amount`
    ShiftMonths,   // by `amount` months
    ShiftSomeDays, // by whole days, the same number throughout a bucket
    Floor,         // to `grain`
    FloorInZone,   // to `grain` on the zone's clock, keeping the offset
    Round,         // to the nearest boundary of `grain`
    ToClock,       // the zone's clock at an instant
    ToInstant,     // the reverse; a reading that the clock skips moves on by the gap
    AtLeast,       // is the value `amount` or later? Ends a chain
    AssumeFrom,    // the following steps describe the expression only from `amount` on
    AssumeUntil,   // and only up to `amount`
    LoseTrack,     // any other function
};

struct Step {
    Action action = Action::LoseTrack;
    // What only an execution can tell; reading.h fills it in.
    std::int16_t in_session_zone = 0;
    std::int16_t zone_input = -1;
    std::int16_t time_input = -1;

    Micros amount = 0;
    Grain grain = {};
    Zone zone = {};

    bool operator==(const Step &) const = default;
};

// Plain bytes, so that a plan can carry it.
struct Chain {
    std::array<Step, 20> items = {};
    std::int64_t length = 0;

    bool operator==(const Chain &) const = default;
    std::span<const Step> steps() const { return {items.data(), static_cast<std::size_t>(length)}; }

    bool ends_in(const Step &step) const { return length > 0 && steps().back() == step; }

    void add(const Step &step) {
        if (length < std::ssize(items))
            items[length++] = step;
        else
            items.back() = Step{};
    }

    // How far the steps can move a time, leaving aside rounding down.
    Micros reach() const {
        Micros sum = 0;
        for (const Step &step : steps()) {
            if (step.action == Action::Shift || step.action == Action::ShiftSomeDays)
                sum += std::abs(step.amount);
            else if (step.action == Action::ShiftMonths)
                sum += std::abs(step.amount) * 31 * one_day;
            else if (step.action == Action::ToClock || step.action == Action::ToInstant)
                sum += step.zone.rules != nullptr ? one_day : std::abs(step.zone.offset);
        }
        return sum;
    }

    // How far any value on the way can lie from the first.
    Micros spread() const {
        Micros widest = 0;
        for (const Step &step : steps())
            widest = std::max(widest, step.grain.longest());
        return reach() + widest;
    }
};

// What an expression is, as a function of a time. It is constant within `cells`. If it is `exact`,
// its value is the start of the cell on the cells' clock, plus `before`, `months` and `after`; that
// is converted to an instant if `as_instant` or `cells.by_instant`, and then `outer` is added.
struct Form {
    Cells cells;
    bool exact = true;
    Micros before = 0;
    std::int64_t months = 0;
    Micros after = 0;
    bool as_instant = false;
    Micros outer = 0;

    // Since it was last rounded down, the value was converted to an instant this often, by these
    // rules, and each time a skipped reading may have moved on. `blurred`: it was read back, and is
    // right only as to its day.
    int conversions = 0;
    const pg_tz *converted_by = nullptr;
    bool blurred = false;

    std::optional<Micros> true_from; // of a comparison

    bool is_instant() const { return as_instant || cells.by_instant; }
    bool is_unshifted() const { return before == 0 && months == 0 && after == 0; }
    bool is_whole_months() const { return cells.grain.shifted(before).is_calendar_months(); }

    // Does the value tell the cell? Adding a month takes three days to the end of February.
    bool is_reversible() const { return exact && (months == 0 || is_whole_months()); }

    // Is the value, but for `outer` and the cells' lead, a time in its own cell?
    bool is_instant_in_cell() const {
        return cells.by_instant || (as_instant && converted_by == cells.rules && is_unshifted());
    }

    // Does undoing the form lead to a time in the cell?
    bool leads_back(Span span) const {
        int to_undo = cells.rules != nullptr && !is_instant_in_cell() ? 1 : 0;
        return is_reversible() &&
               (cells.by_instant || start_stays_inside(conversions + to_undo, span));
    }

    // Does the start of a cell stay inside it, when it is converted to an instant `count` times?
    bool start_stays_inside(int count, Span span) const {
        span = one_round(span.widened(cells.grain.longest() + one_day + std::abs(cells.lead) +
                                      std::abs(before) + std::abs(months) * 31 * one_day +
                                      std::abs(after)));
        auto holds_in = [&](const pg_tz *rules) {
            return rules == nullptr ||
                   every_change(rules, span, [&](Micros at, Micros from, Micros to) {
                       // Cells that lie wholly in a gap of their own clock are empty.
                       return (to - from) * count < cells.grain.shortest() ||
                              (count == 1 && rules == cells.rules && is_unshifted() &&
                               cells.grain.starts_at(at + to));
                   });
        };
        return holds_in(cells.rules) && (converted_by == cells.rules || holds_in(converted_by));
    }
};

} // namespace mvrewrite::chrono
