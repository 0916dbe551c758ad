// Grains: the ways to cut a timeline into buckets, and which of them nest in which. Arithmetic
// only; time zones come in with cells.h.
#pragma once

#include <cstdint>

namespace mvrewrite::chrono {

// Microseconds, as a length or, like a Timestamp, since 2000-01-01.
using Micros = std::int64_t;

constexpr Micros one_second = 1'000'000;
constexpr Micros one_minute = 60 * one_second;
constexpr Micros one_hour = 60 * one_minute;
constexpr Micros one_day = 24 * one_hour;
constexpr Micros one_year = 31'556'952 * one_second; // on average
constexpr Micros unix_epoch = -10'957 * one_day;

// Between these, a few shifts and a bucket of a thousand years overflow nothing.
constexpr Micros earliest_time = -5'000 * one_year;
constexpr Micros latest_time = 280'000 * one_year;

constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
    std::int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

// Months are numbered from January 2000. Counting from March puts the leap day last.
constexpr Micros month_start(std::int64_t month) {
    std::int64_t years = floor_div(month - 2, 12);
    std::int64_t leap_days = floor_div(years, 4) - floor_div(years, 100) + floor_div(years, 400);
    return (60 + 365 * years + leap_days + (153 * floor_mod(month - 2, 12) + 2) / 5) * one_day;
}

constexpr std::int64_t month_of(Micros time) {
    std::int64_t month = floor_div(time, one_year / 12) + 1;
    while (month_start(month) > time)
        --month;
    return month;
}

// Buckets of a fixed length, or of a number of calendar months.
struct Grain {
    Micros width = 1;             // 0 for months
    Micros origin = 0;            // a boundary; for months, how long after the 1st they start
    std::int32_t months = 0;      // 0 for a fixed length
    std::int32_t first_month = 0; // of some bucket

    static constexpr Grain every(Micros width, Micros origin = 0) {
        return {width, floor_mod(origin, width), 0, 0};
    }
    static constexpr Grain monthly(std::int32_t months, std::int64_t first_month = 0) {
        return {0, 0, months, static_cast<std::int32_t>(floor_mod(first_month, months))};
    }

    constexpr bool operator==(const Grain &) const = default;

    constexpr Micros shortest() const { return months != 0 ? months * 28 * one_day : width; }
    constexpr Micros longest() const { return months != 0 ? months * 31 * one_day : width; }

    // The start of the bucket that holds `time`.
    constexpr Micros floor(Micros time) const {
        if (months == 0)
            return time - floor_mod(time - origin, width);
        std::int64_t month = month_of(time - origin);
        return month_start(month - floor_mod(month - first_month, months)) + origin;
    }

    // The first boundary at or after `time`.
    constexpr Micros ceil(Micros time) const { return floor(floor(time - 1) + longest()); }

    constexpr bool starts_at(Micros time) const { return floor(time) == time; }

    // The same buckets, later by `amount`.
    constexpr Grain shifted(Micros amount) const {
        return months == 0 ? every(width, origin + amount)
                           : Grain{0, origin + amount, months, first_month};
    }

    constexpr bool is_calendar_months() const { return months != 0 && origin == 0; }

    // Is every boundary of `coarse` one of ours? Days nest in weeks and in months, but weeks do
    // not nest in months.
    constexpr bool nests_in(const Grain &coarse) const {
        if (months == 0) {
            Micros step = coarse.months == 0 ? coarse.width : one_day;
            return step % width == 0 && starts_at(coarse.origin);
        }
        return coarse.months != 0 && coarse.months % months == 0 && coarse.origin == origin &&
               (coarse.first_month - first_month) % months == 0;
    }
};

constexpr Grain seconds_grain = Grain::every(one_second);
constexpr Grain days_grain = Grain::every(one_day);
constexpr Grain weeks_grain = Grain::every(7 * one_day, 2 * one_day); // from Monday
constexpr Grain years_grain = Grain::monthly(12);

} // namespace mvrewrite::chrono
