// How each step of steps.h acts on a Form. Whenever a step cannot be followed the form stops being
// exact, which is always right: whatever comes later is still a function of the cells so far.
#pragma once

#include "expr/time/steps.h"

namespace mvrewrite::chrono {

class Follower {
public:
    Follower(const Chain &chain, Span span) : span_(span), values_(span.widened(chain.spread())) {
        for (const Step &step : chain.steps())
            if (form_.exact && !take(step))
                form_.exact = false;
        form_.exact = form_.exact && !unchecked_ && !some_days_;
        form_.cells = unchecked_.value_or(form_.cells);
    }

    const Form &form() const { return form_; }

private:
    bool take(const Step &step) {
        const pg_tz *rules = step.zone.rules;
        switch (step.action) {
        case Action::Shift:
            return shift(step.amount);
        case Action::ShiftMonths:
            return shift_months(step.amount);
        case Action::ShiftSomeDays:
            return shift_some_days();
        case Action::Floor:
            return (!form_.is_instant() || start_over(nullptr)) && floor(step.grain, false);
        case Action::FloorInZone:
            if (rules == nullptr)
                return take(
                    {.action = Action::Floor, .grain = step.grain.shifted(-step.zone.offset)});
            return to_clock(rules) && floor(step.grain, true);
        case Action::Round:
            return is_multiple_of(step.grain);
        case Action::ToClock:
            return rules == nullptr ? shift(step.zone.offset) : to_clock(rules);
        case Action::ToInstant:
            return rules == nullptr ? shift(-step.zone.offset) : to_instant(rules);
        case Action::AtLeast:
            form_.true_from = first_time_at_least(step.amount);
            return false;
        case Action::AssumeFrom:
            return values_.low >= step.amount;
        case Action::AssumeUntil:
            return values_.high <= step.amount;
        case Action::LoseTrack:
            break;
        }
        return false;
    }

    bool shift(Micros amount) {
        if (form_.is_instant())
            form_.outer += amount;
        else
            (form_.months == 0 ? form_.before : form_.after) += amount;
        return form_.is_instant() || !form_.blurred || amount % one_day == 0;
    }

    bool shift_months(std::int64_t count) {
        if (form_.is_instant() || some_days_ ||
            (form_.months != 0 && (form_.after != 0 || !form_.is_whole_months())))
            return false;
        form_.months += count;
        return true;
    }

    // From here on only the time of day is known, which is enough to round down to a day.
    bool shift_some_days() {
        some_days_ = true;
        return !form_.is_instant();
    }

    bool floor(Grain grain, bool by_instant) {
        if (form_.blurred && !days_grain.nests_in(grain))
            return false;
        if (some_days_ && !grain.nests_in(days_grain))
            return days_grain.nests_in(grain) && floor(days_grain, false);

        grain = grain.shifted(-form_.after);
        if (form_.months != 0 && grain.is_calendar_months()) {
            grain = Grain::monthly(grain.months, grain.first_month - form_.months);
        } else if (form_.months != 0 && !grain.nests_in(days_grain)) {
            // A month later the weeks fall differently, but days are still days.
            if (days_grain.nests_in(grain))
                floor(days_grain.shifted(form_.after), false);
            return false;
        }
        grain = grain.shifted(-form_.before);

        Cells cells = form_.cells;
        cells.by_instant = by_instant;
        if (cells.grain.nests_in(grain))
            cells.grain = grain;
        else if (!grain.nests_in(cells.grain))
            return false;
        if (unchecked_ && !nests(*unchecked_, cells, span_))
            return false;

        unchecked_.reset();
        form_.cells = cells;
        form_.conversions = 0;
        form_.converted_by = nullptr;
        form_.blurred = false;
        return !some_days_;
    }

    bool is_multiple_of(const Grain &grain) const {
        // Offsets are whole seconds, and a day is.
        if (form_.is_instant() || form_.blurred || form_.months != 0 || some_days_)
            if (!grain.shifted(-form_.outer).nests_in(seconds_grain))
                return false;
        return grain.nests_in(form_.cells.grain.shifted(form_.before + form_.after + form_.outer));
    }

    bool to_instant(const pg_tz *rules) {
        if (form_.is_instant() || (form_.conversions > 0 && form_.converted_by != rules))
            return false;
        form_.as_instant = true;
        form_.converted_by = rules;
        ++form_.conversions;
        return true;
    }

    bool to_clock(const pg_tz *rules) {
        if (form_.as_instant && form_.converted_by == rules && form_.outer == 0)
            return read_back();
        if (form_.cells.rules != nullptr || form_.conversions > 0 || form_.months != 0 ||
            some_days_ ||
            !form_.cells.grain.nests_in(seconds_grain.shifted(form_.cells.grain.origin)))
            return start_over(rules);
        form_.cells = {form_.cells.grain.shifted(form_.before), rules, form_.before};
        form_.before = 0;
        return true;
    }

    // A reading comes back from its instant unchanged, unless the clock skips it.
    bool read_back() {
        Grain values = form_.cells.grain.shifted(form_.before + form_.after);
        bool at_midnight = !form_.blurred && days_grain.nests_in(values);
        auto keeps_the_day = [&](Micros change, Micros from, Micros to) {
            if (at_midnight || to <= from)
                return to - from < one_day;
            return days_grain.floor(change + from) == days_grain.floor(change + 2 * to - from - 1);
        };
        form_.as_instant = false;
        form_.blurred = true;
        return every_change(form_.converted_by, one_round(values_), keeps_the_day);
    }

    // The value is a time in the row's own cell, plus a constant. Go on as if it were the row's
    // time; that is right if the cells so far nest in those of the next rounding.
    bool start_over(const pg_tz *rules) {
        const Cells &cells = form_.cells;
        bool in_own_cell = (cells.rules == nullptr && form_.conversions == 0) ||
                           (form_.is_instant_in_cell() && form_.leads_back(span_));
        if (unchecked_ || some_days_ || form_.months != 0 || !in_own_cell)
            return false;
        Micros lead = cells.lead + form_.before + form_.outer;
        unchecked_ = cells;
        form_ = {};
        form_.cells.rules = rules;
        (rules != nullptr ? form_.cells.lead : form_.before) = lead;
        return true;
    }

    // Undoes the form: from which time on is the value at least `value`?
    std::optional<Micros> first_time_at_least(Micros value) const {
        if (unchecked_ || some_days_ || form_.cells.by_instant)
            return std::nullopt;
        if (form_.as_instant) {
            std::optional<Micros> reading = steady_reading(form_.converted_by, value - form_.outer);
            if (!reading)
                return std::nullopt;
            value = *reading;
        }
        if (form_.blurred && !days_grain.starts_at(value))
            return std::nullopt;
        value -= form_.after;
        if (form_.months != 0) {
            if (!Grain::monthly(1).starts_at(value))
                return std::nullopt;
            value = month_start(month_of(value) - form_.months);
        }
        value = form_.cells.grain.ceil(value - form_.before);

        Cells clock{{}, form_.cells.rules, form_.cells.lead};
        Period early = clock.period(value - clock.lead - one_day);
        for (Micros time :
             {value - early.offset, value - clock.period(value - clock.lead + one_day).offset})
            if (clock.label(time - 1) < value && clock.label(time) >= value &&
                clock.splits_at(time))
                return time;
        return std::nullopt;
    }

    Span span_;   // of the times that the chain is applied to
    Span values_; // of the values on the way
    Form form_;
    std::optional<Cells> unchecked_; // see start_over
    bool some_days_ = false;
};

// The form of a chain, for times in the span.
inline Form follow(const Chain &chain, Span span) {
    return Follower(chain, span).form();
}

} // namespace mvrewrite::chrono
