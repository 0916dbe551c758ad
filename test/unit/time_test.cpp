// The arithmetic of grains, clocks and steps, against brute force on invented zones.
#include <chrono>
#include <map>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "expr/time/follow.h"

using namespace mvrewrite::chrono;

struct pg_tz {
    Micros first_offset;
    std::map<Micros, Micros> changes; // the offset from each instant on
};

Period mvrewrite::chrono::period_at(const pg_tz *rules, Micros instant) {
    auto next = rules->changes.upper_bound(instant);
    return {next == rules->changes.begin() ? rules->first_offset : std::prev(next)->second,
            next == rules->changes.end() ? plus_infinity : next->first};
}

namespace {

constexpr Micros half_hour = 30 * one_minute;
constexpr Grain hours = Grain::every(one_hour);
constexpr Grain months = Grain::monthly(1);

Micros date(int year, unsigned month, unsigned day) {
    std::chrono::sys_days days = std::chrono::year(year) / month / day;
    return days.time_since_epoch().count() * one_day + unix_epoch;
}

// Summer time from the 31st of March to the 27th of October 2024, changed at the given hours of
// UTC.
pg_tz summer_time(double winter, double summer, double begins, double ends) {
    auto in_hours = [](double count) { return static_cast<Micros>(count * one_hour); };
    return {in_hours(winter),
            {{date(2024, 3, 31) + in_hours(begins), in_hours(summer)},
             {date(2024, 10, 27) + in_hours(ends), in_hours(winter)}}};
}

const pg_tz berlin = summer_time(1, 2, 1, 1);
const pg_tz london = summer_time(0, 1, 1, 1);
const pg_tz havana = summer_time(-5, -4, 5, 5); // skips midnight, and later has two
const pg_tz lord_howe = summer_time(10.5, 11, 15.5, 15);
const pg_tz torn = summer_time(-4, -3, 4.5, 3.5); // goes back from 00:30 to 23:30
const pg_tz apia{-10 * one_hour, {{date(2024, 3, 31) + 10 * one_hour, 14 * one_hour}}};
const std::vector<const pg_tz *> zones = {nullptr,    &berlin, &london, &havana,
                                          &lord_howe, &torn,   &apia};

const Span year_2024{date(2024, 1, 1), date(2024, 12, 31)};

// Every half hour of the days around both changes.
std::vector<Micros> critical_times() {
    std::vector<Micros> times;
    for (Micros change : {date(2024, 3, 31), date(2024, 10, 27)})
        for (Micros time = change - 3 * one_day; time < change + 4 * one_day; time += half_hour)
            times.push_back(time);
    return times;
}

std::vector<Cells> all_cells() {
    std::vector<Cells> all;
    for (const pg_tz *zone : zones) {
        for (Grain grain : {Grain::every(half_hour), hours, Grain::every(6 * one_hour), days_grain,
                            weeks_grain, months})
            all.push_back({grain, zone});
        if (zone != nullptr) {
            all.push_back({hours, zone, 0, true});
            all.push_back({days_grain, zone, -3 * one_hour});
        }
    }
    return all;
}

Micros offset_at(const pg_tz *zone, Micros instant) {
    return zone != nullptr ? period_at(zone, instant).offset : 0;
}

// As the server does: a skipped reading keeps the earlier offset, a repeated one takes the later.
Micros to_instant(const pg_tz *zone, Micros reading) {
    Micros later = reading - offset_at(zone, reading + one_day);
    return later + offset_at(zone, later) == reading ? later
                                                     : reading - offset_at(zone, reading - one_day);
}

Micros run(const Chain &chain, Micros time) {
    for (const Step &step : chain.steps()) {
        Micros offset = offset_at(step.zone.rules, time);
        if (step.action == Action::Shift) {
            time += step.amount;
        } else if (step.action == Action::ShiftMonths) {
            std::int64_t month = month_of(time) + step.amount;
            Micros day = std::min(days_grain.floor(time) - months.floor(time),
                                  month_start(month + 1) - month_start(month) - one_day);
            time = month_start(month) + day + floor_mod(time, one_day);
        } else if (step.action == Action::Floor || step.action == Action::FloorInZone) {
            time = step.grain.floor(time + offset) - offset;
        } else if (step.action == Action::AtLeast) {
            time = time >= step.amount ? 1 : 0;
        } else {
            time =
                step.action == Action::ToClock ? time + offset : to_instant(step.zone.rules, time);
        }
    }
    return time;
}

Chain random_chain(std::mt19937 &random) {
    auto pick = [&]<class T>(const std::vector<T> &items) {
        return items[random() % items.size()];
    };
    const std::vector<Grain> grains = {
        hours,  Grain::every(6 * one_hour), days_grain, days_grain, weeks_grain,
        months, Grain::monthly(3)};
    Zone usual{pick(zones)};
    Chain chain;
    bool is_instant = true;
    for (unsigned count = 1 + random() % 7; count > 0; --count) {
        Zone zone = random() % 5 == 0 ? Zone{pick(zones)} : usual;
        unsigned choice = random() % 8;
        if (choice < 3)
            chain.add({.action = std::exchange(is_instant, !is_instant) ? Action::ToClock
                                                                        : Action::ToInstant,
                       .zone = zone});
        else if (choice < 5)
            chain.add({.action = Action::Floor, .grain = pick(grains)});
        else if (choice < 7)
            chain.add({.action = Action::Shift,
                       .amount = pick(std::vector{one_day, -one_day, 3 * one_hour, -half_hour})});
        else if (is_instant)
            chain.add({.action = Action::FloorInZone, .grain = hours, .zone = zone});
        else
            chain.add({.action = Action::ShiftMonths, .amount = pick(std::vector{1, -1, 7, -7})});
    }
    return chain;
}

TEST(Grain, MonthsFollowTheCalendar) {
    for (int year = -4712; year < 5000; year += 7)
        for (unsigned month = 1; month <= 12; ++month) {
            std::int64_t number = (year - 2000) * 12 + static_cast<int>(month) - 1;
            ASSERT_EQ(month_start(number), date(year, month, 1));
            ASSERT_EQ(month_of(date(year, month, 1)), number);
            ASSERT_EQ(month_of(date(year, month, 1) - 1), number - 1);
        }
}

TEST(Grain, RoundsBothWays) {
    EXPECT_EQ(weeks_grain.floor(date(1969, 12, 31)), date(1969, 12, 29));
    EXPECT_EQ(months.ceil(date(2023, 2, 1)), date(2023, 2, 1));
    EXPECT_EQ(months.ceil(date(2023, 2, 1) + 1), date(2023, 3, 1));
    EXPECT_EQ(Grain::monthly(12, 1).floor(date(2024, 1, 31)), date(2023, 2, 1));
    EXPECT_EQ(Grain::monthly(12000, 12).ceil(date(2024, 1, 1)), date(3001, 1, 1));
    EXPECT_EQ(months.shifted(-one_hour).floor(date(2024, 3, 1) - 1), date(2024, 3, 1) - one_hour);
}

TEST(Grain, Nests) {
    EXPECT_TRUE(days_grain.nests_in(weeks_grain));
    EXPECT_TRUE(hours.nests_in(years_grain));
    EXPECT_TRUE(Grain::monthly(3).nests_in(Grain::monthly(12, 3)));
    EXPECT_FALSE(Grain::monthly(3).nests_in(Grain::monthly(12, 1)));
    EXPECT_FALSE(weeks_grain.nests_in(months));
    EXPECT_FALSE(hours.nests_in(Grain::every(90 * one_minute)));
    EXPECT_FALSE(hours.nests_in(hours.shifted(half_hour)));
    EXPECT_FALSE(Grain::monthly(120).nests_in(Grain::monthly(1200, 12)));
}

TEST(Cells, NestWhereTheOffsetsAllow) {
    EXPECT_TRUE(nests({hours}, {days_grain, &berlin}, year_2024));
    EXPECT_TRUE(nests({hours}, {days_grain, &havana}, year_2024));
    EXPECT_TRUE(nests({hours, &lord_howe, 0, true}, {days_grain, &lord_howe}, year_2024));
    EXPECT_FALSE(nests({hours}, {days_grain, &lord_howe}, year_2024));
    EXPECT_FALSE(nests({hours}, {days_grain, &torn}, year_2024));
    EXPECT_FALSE(nests({days_grain}, {months, &london}, year_2024));
    EXPECT_TRUE(nests({days_grain}, {months, &london}, {date(2024, 1, 1), date(2024, 3, 20)}));
}

TEST(Cells, NestingAgreesWithBruteForce) {
    int accepted = 0;
    for (const Cells &fine : all_cells())
        for (const Cells &coarse : all_cells()) {
            if (!nests(fine, coarse, year_2024))
                continue;
            ++accepted;
            std::map<Micros, Micros> seen;
            for (Micros time : critical_times()) {
                ASSERT_EQ(seen.emplace(fine.label(time), coarse.label(time)).first->second,
                          coarse.label(time));
                ASSERT_TRUE(!fine.by_instant ||
                            coarse.label(fine.label(time)) == coarse.label(time));
            }
        }
    EXPECT_GT(accepted, 500);
}

TEST(Cells, SplitsTearNoBucket) {
    std::vector<Micros> times = critical_times();
    for (const Cells &cells : all_cells())
        for (Micros time : times) {
            Micros before = cells.split_before(time), after = cells.split_after(time);
            ASSERT_LE(before, time);
            ASSERT_GE(after, time);
            ASSERT_LE(after - before, 2 * cells.grain.longest() + one_day);
            ASSERT_TRUE(!cells.splits_at(time) || (before == time && after == time));
            for (Micros split : {before, after})
                for (Micros other = split - 30 * one_hour; other < split + 30 * one_hour;
                     other += half_hour)
                    ASSERT_EQ(other >= split, cells.label(other) >= cells.label(split));
        }
}

TEST(Cells, ADayStartsAtTheFirstOfTwoMidnights) {
    Cells days{days_grain, &havana};
    Micros first = date(2024, 10, 27) + 4 * one_hour;
    EXPECT_EQ(days.split_after(first - one_hour), first);
    EXPECT_EQ(days.split_before(first + 12 * one_hour), first);
    EXPECT_FALSE(days.splits_at(first + one_hour));
}

TEST(Follow, WeeksFromSunday) {
    Chain chain;
    for (Step step : {Step{.action = Action::Shift, .amount = one_day},
                      Step{.action = Action::Floor, .grain = weeks_grain},
                      Step{.action = Action::Shift, .amount = -one_day}}) {
        chain.add({.action = Action::ToClock, .zone = {&berlin}});
        chain.add(step);
        chain.add({.action = Action::ToInstant, .zone = {&berlin}});
    }
    Form form = follow(chain, year_2024);
    EXPECT_EQ(form.cells, (Cells{weeks_grain.shifted(-one_day), &berlin}));
    EXPECT_TRUE(form.is_instant_in_cell() && form.leads_back(year_2024));
}

TEST(Follow, AnyChainIsConstantWithinItsCells) {
    std::mt19937 random(1);
    std::vector<Micros> times = critical_times();
    int reversible = 0;
    for (int round = 0; round < 6000; ++round) {
        Chain chain = random_chain(random);
        Form form = follow(chain, year_2024);
        bool leads_back = form.leads_back(year_2024);
        reversible += leads_back ? 1 : 0;
        std::map<Micros, Micros> value_in, cell_of;
        for (Micros time : times) {
            Micros value = run(chain, time), cell = form.cells.label(time);
            ASSERT_EQ(value_in.emplace(cell, value).first->second, value) << round;
            ASSERT_TRUE(!leads_back || cell_of.emplace(value, cell).first->second == cell) << round;
        }
    }
    EXPECT_GT(reversible, 2000);
}

TEST(Follow, AComparisonTurnsWhereItIsSaidTo) {
    std::mt19937 random(2);
    std::vector<Micros> times = critical_times();
    int found = 0;
    for (int round = 0; round < 6000; ++round) {
        Chain chain = random_chain(random);
        chain.add(
            {.action = Action::AtLeast, .amount = run(chain, times[random() % times.size()])});
        std::optional<Micros> turn = follow(chain, year_2024).true_from;
        found += turn ? 1 : 0;
        for (Micros time : turn ? times : std::vector<Micros>())
            ASSERT_EQ(run(chain, time) == 1, time >= *turn) << round;
    }
    EXPECT_GT(found, 2000);
}

} // namespace
