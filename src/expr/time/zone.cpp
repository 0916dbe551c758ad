#include "expr/time/zone.h"

#include "pg/zone_abbreviation.h"

extern "C" {
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"
}

namespace mvrewrite::chrono {
namespace {

pg_time_t unix_time(Micros instant) {
    return floor_div(instant, one_second) - unix_epoch / one_second;
}

std::optional<Zone> zone_of(const pg_tz *rules) {
    if (rules == nullptr)
        return std::nullopt;
    long seconds = 0;
    if (pg_get_timezone_offset(rules, &seconds))
        return Zone{nullptr, seconds * one_second};
    return Zone{rules, 0};
}

bool is_one_word(const char *name) {
    return std::ranges::all_of(std::string_view(name), [](unsigned char c) { return isalpha(c); });
}

} // namespace

Period period_at(const pg_tz *rules, Micros instant) {
    long offset = 0, next_offset = 0;
    int is_summer = 0;
    pg_time_t change = 0;
    // At the very last change in its table, the server does not look for the rule behind it.
    for (pg_time_t time : {unix_time(instant), unix_time(instant) + 1}) {
        int found = pg_next_dst_boundary(&time, &offset, &is_summer, &change, &next_offset,
                                         &is_summer, rules);
        if (found < 0)
            elog(ERROR, "could not look up the offset of a time zone");
        if (found > 0)
            return {offset * one_second, change * one_second + unix_epoch};
    }
    return {offset * one_second, plus_infinity};
}

Zone session_zone() {
    return zone_of(session_timezone).value_or(Zone{});
}

std::optional<Zone> zone_of_setting(const char *name) {
    return zone_of(pg_tzset(name));
}

std::optional<Zone> zone_of_argument(const Const *argument) {
    if (argument->constisnull)
        return std::nullopt;
    if (argument->consttype == INTERVALOID) {
        const Interval *offset = DatumGetIntervalP(argument->constvalue);
        if (offset->month != 0 || offset->day != 0 || std::abs(offset->time / one_day) > 0)
            return std::nullopt;
        return Zone{nullptr, offset->time / one_second * one_second};
    }

    const char *name = TextDatumGetCString(argument->constvalue);
    if (pg_strcasecmp(name, "UTC") == 0)
        return Zone{};
    int seconds = 0;
    int kind = strchr(name, '/') != nullptr ? UNKNOWN_FIELD : zone_abbreviation(name, &seconds);
    if (kind == TZ || kind == DTZ)
        return Zone{nullptr, seconds * one_second};
    return kind == UNKNOWN_FIELD ? zone_of_setting(name) : std::nullopt;
}

bool may_be_abbreviation(const Const *argument) {
    if (argument->constisnull || argument->consttype != TEXTOID)
        return false;
    const char *name = TextDatumGetCString(argument->constvalue);
    return strchr(name, '/') == nullptr && pg_strcasecmp(name, "UTC") != 0;
}

const char *unambiguous_name(const pg_tz *rules) {
    // The zone CET has summer time and the abbreviation has none. A colon asks for the zone.
    const char *name = pg_get_timezone_name(const_cast<pg_tz *>(rules));
    return is_one_word(name) ? psprintf(":%s", name) : name;
}

bool is_same_zone(const char *name, const pg_tz *rules) {
    const pg_tz *named = pg_tzset(name);
    if (named == rules || named == nullptr)
        return named == rules;
    auto abbreviation = [](const pg_tz *zone, Micros instant) {
        pg_time_t time = unix_time(instant);
        return std::string_view(pg_localtime(&time, zone)->tm_zone);
    };
    auto agree_at = [&](Micros instant, Micros = 0, Micros = 0) {
        return abbreviation(named, instant) == abbreviation(rules, instant);
    };
    Span always = one_round({});
    return clocks_agree(named, rules, always) && agree_at(always.low) &&
           every_change(named, always, agree_at) && every_change(rules, always, agree_at);
}

Micros instant_of(const Zone &zone, Micros reading) {
    pg_tm fields{};
    fsec_t fraction = 0;
    if (zone.rules == nullptr ||
        timestamp2tm(reading, nullptr, &fields, &fraction, nullptr, nullptr) != 0)
        return reading - zone.offset;
    return reading + DetermineTimeZoneOffset(&fields, const_cast<pg_tz *>(zone.rules)) * one_second;
}

Micros time_of(Datum value, Oid type) {
    if (type != DATEOID)
        return DatumGetTimestamp(value);
    DateADT date = DatumGetDateADT(value);
    if (DATE_NOT_FINITE(date))
        return DATE_IS_NOBEGIN(date) ? minus_infinity : plus_infinity;
    return std::min<Micros>(date, END_TIMESTAMP / one_day) * one_day;
}

Datum time_datum(Micros time, Oid type) {
    if (type != DATEOID)
        return TimestampGetDatum(time);
    if (!is_finite(time))
        return DateADTGetDatum(time < 0 ? DATEVAL_NOBEGIN : DATEVAL_NOEND);
    return DateADTGetDatum(static_cast<DateADT>(floor_div(time, one_day)));
}

} // namespace mvrewrite::chrono
