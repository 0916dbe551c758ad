#include "expr/time/fields.h"

extern "C" {
#include "mb/pg_wchar.h"
#include "parser/scansup.h"
#include "utils/datetime.h"
}

namespace mvrewrite::chrono {
namespace {

constexpr Grain exact_grain;
constexpr Grain centuries = Grain::monthly(1200, 12);
constexpr Unit year{years_grain, Field::Year};
constexpr Unit quarter{Grain::monthly(3), Field::Quarter};
constexpr Unit month{Grain::monthly(1), Field::Month};
constexpr Unit day{days_grain, Field::DayOfMonth};
constexpr Unit hour{Grain::every(one_hour), Field::Hour};
constexpr Unit minute{Grain::every(one_minute), Field::Minute};
constexpr Unit iso_year{weeks_grain, Field::IsoYear};
constexpr Unit week{weeks_grain, Field::Week};

struct UnitCode {
    int code;
    Unit unit;
    std::optional<Grain> truncation;
};

constexpr UnitCode unit_codes[] = {
    {DTK_MICROSEC, {exact_grain}, exact_grain},
    {DTK_MILLISEC, {exact_grain}, Grain::every(1000)},
    {DTK_SECOND, {exact_grain}, seconds_grain},
    {DTK_MINUTE, minute, minute.grain},
    {DTK_HOUR, hour, hour.grain},
    {DTK_DAY, day, day.grain},
    {DTK_WEEK, week, week.grain},
    {DTK_MONTH, month, month.grain},
    {DTK_QUARTER, quarter, quarter.grain},
    {DTK_YEAR, year, year.grain},
    {DTK_DECADE, {Grain::monthly(120)}, Grain::monthly(120)},
    {DTK_CENTURY, {centuries}, centuries},
    {DTK_MILLENNIUM, {Grain::monthly(12000, 12)}, Grain::monthly(12000, 12)},
    {DTK_ISOYEAR, iso_year, std::nullopt},
    {DTK_DOW, {days_grain, Field::Weekday}, std::nullopt},
    {DTK_ISODOW, {days_grain, Field::IsoWeekday}, std::nullopt},
    {DTK_DOY, {days_grain}, std::nullopt},
};

const char *text_of(const Const *value) {
    return value == nullptr || value->constisnull ? nullptr
                                                  : TextDatumGetCString(value->constvalue);
}

// The server's code for the name, if `decode` knows it as this kind.
template <class Decode>
std::optional<int> code_of(const Const *name, Decode decode, int kind) {
    const char *text = text_of(name);
    int code = 0;
    if (text == nullptr ||
        decode(0, downcase_truncate_identifier(text, static_cast<int>(strlen(text)), false),
               &code) != kind)
        return std::nullopt;
    return code;
}

const UnitCode *find_unit(std::optional<int> code) {
    const UnitCode *found = std::ranges::find(unit_codes, code, &UnitCode::code);
    return found != std::end(unit_codes) ? found : nullptr;
}

struct Keyword {
    std::string_view name;
    std::optional<Unit> unit;
    int digits = 0; // if it always prints that many
};

constexpr Unit half_day{Grain::every(12 * one_hour)};

// In upper case; of two that start alike, the longer comes first.
constexpr Keyword keywords[] = {
    {"A.D.", Unit{years_grain}},
    {"A.M.", half_day},
    {"AD", Unit{years_grain}},
    {"AM", half_day},
    {"B.C.", Unit{years_grain}},
    {"BC", Unit{years_grain}},
    {"CC", Unit{centuries}},
    {"DAY", Unit{days_grain}},
    {"DDD", Unit{days_grain}, 3},
    {"DD", day, 2},
    {"DY", Unit{days_grain}},
    {"D", Unit{days_grain}, 1},
    {"FF", Unit{exact_grain}},
    {"FX", Unit{years_grain}},
    {"HH24", hour, 2},
    {"HH12", Unit{hour.grain}, 2},
    {"HH", Unit{hour.grain}, 2},
    {"IDDD", Unit{days_grain}, 3},
    {"ID", Unit{days_grain}, 1},
    {"IW", week, 2},
    {"IYYY", iso_year, 4},
    {"IYY", Unit{weeks_grain}},
    {"IY", Unit{weeks_grain}},
    {"I", Unit{weeks_grain}},
    {"J", Unit{days_grain}},
    {"MI", minute, 2},
    {"MM", month, 2},
    {"MONTH", Unit{month.grain}},
    {"MON", Unit{month.grain}},
    {"MS", Unit{Grain::every(1000)}, 3},
    {"OF", std::nullopt},
    {"P.M.", half_day},
    {"PM", half_day},
    {"Q", quarter, 1},
    {"RM", Unit{month.grain}},
    {"SSSSS", Unit{seconds_grain}},
    {"SSSS", Unit{seconds_grain}},
    {"SS", Unit{seconds_grain}, 2},
    {"TZ", std::nullopt},
    {"US", Unit{exact_grain}, 6},
    {"WW", Unit{days_grain}, 2},
    {"W", Unit{days_grain}, 1},
    {"Y,YYY", Unit{years_grain}},
    {"YYYY", year, 4},
    {"YYY", Unit{years_grain}},
    {"YY", Unit{years_grain}},
    {"Y", Unit{years_grain}},
};

// Removes the word from the front if it stands there in upper or lower case, or capitalised where
// it stands for a name.
bool skip(std::string_view &rest, std::string_view word) {
    std::string_view front = rest.substr(0, word.size());
    auto is_lower_from = [&](std::size_t from) {
        return std::ranges::equal(front.substr(from), word.substr(from), {}, {}, pg_ascii_tolower);
    };
    bool is_name = word.starts_with("MON") || word == "DAY" || word == "DY";
    if (front.size() != word.size() || !(front == word || is_lower_from(0) ||
                                         (is_name && front[0] == word[0] && is_lower_from(1))))
        return false;
    rest.remove_prefix(word.size());
    return true;
}

// Removes one character or quoted text from the front, and counts the characters printed for it.
int skip_literal(std::string_view &rest) {
    auto skip_character = [&] {
        rest.remove_prefix(pg_mbcharcliplen(rest.data(), static_cast<int>(rest.size()), 1));
    };
    if (!skip(rest, "\"")) {
        if (!skip(rest, "\\\""))
            skip_character();
        return 1;
    }
    int printed = 0;
    for (; !rest.empty() && !skip(rest, "\""); ++printed) {
        if (rest.size() > 1)
            skip(rest, "\\");
        skip_character();
    }
    return printed;
}

Grain common_grain(const Grain &one, const Grain &other) {
    if (one.nests_in(other))
        return one;
    return other.nests_in(one) ? other : days_grain; // weeks and months
}

} // namespace

std::optional<Grain> truncation_grain(const Const *name) {
    const UnitCode *found = find_unit(code_of(name, DecodeUnits, UNITS));
    return found != nullptr ? found->truncation : std::nullopt;
}

std::optional<Unit> extracted_unit(const Const *name) {
    for (auto decode : {DecodeUnits, DecodeSpecial})
        if (const UnitCode *found = find_unit(code_of(name, decode, UNITS)))
            return found->unit;
    if (code_of(name, DecodeSpecial, RESERV) == DTK_EPOCH)
        return Unit{exact_grain, Field::Epoch};
    return std::nullopt;
}

std::optional<Pattern> read_pattern(const Const *pattern) {
    const char *text = text_of(pattern);
    if (text == nullptr)
        return std::nullopt;

    Pattern result{centuries, {}};
    bool places_known = true;
    int place = 1;
    for (std::string_view rest = text; !rest.empty();) {
        bool modified = skip(rest, "FM") || skip(rest, "TM");
        const Keyword *keyword = std::ranges::find_if(
            keywords, [&](const Keyword &candidate) { return skip(rest, candidate.name); });
        if (keyword == std::end(keywords)) {
            place += rest.empty() ? 0 : skip_literal(rest);
            continue;
        }
        if (!keyword->unit)
            return std::nullopt;
        bool has_suffix = skip(rest, "TH") || (rest.starts_with("SP") && skip(rest, "SP"));
        places_known = places_known && !modified && !has_suffix && keyword->digits > 0;
        if (places_known && keyword->unit->field != Field::Other)
            result.fields.push_back({*keyword->unit, place, keyword->digits});
        place += keyword->digits;
        result.grain = common_grain(result.grain, keyword->unit->grain);
    }
    return result;
}

} // namespace mvrewrite::chrono
