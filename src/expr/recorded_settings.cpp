#include "expr/recorded_settings.h"

extern "C" {
#include "pgtime.h"
#include "utils/guc.h"
}

namespace mvrewrite {
namespace {

// By bit. The record is their values in this order, each ending in a newline.
constexpr std::array names = {"TimeZone",
                              "DateStyle",
                              "IntervalStyle",
                              "extra_float_digits",
                              "bytea_output",
                              "lc_monetary",
                              "lc_numeric",
                              "lc_time",
                              "timezone_abbreviations",
                              "default_text_search_config",
                              "array_nulls",
                              "xmlbinary",
                              "xmloption",
                              "quote_all_identifiers"};

struct Recorded {
    SettingSet setting;
    const char *name;
    std::string_view value;

    char *text() const { return pnstrdup(value.data(), value.size()); }
};

bool any_recorded(const char *recorded, SettingSet settings,
                  FunctionRef<bool(const Recorded &)> test) {
    for (std::size_t bit = 0; bit < names.size() && settings >> bit != 0; bit++) {
        std::size_t length = strcspn(recorded, "\n");
        SettingSet setting = SettingSet{1} << bit;
        if ((settings & setting) != 0 && test({setting, names[bit], {recorded, length}}))
            return true;
        recorded += length + (recorded[length] != '\0' ? 1 : 0);
    }
    return false;
}

const char *current_value(SettingSet setting, const char *name) {
    return setting == time_zone_setting ? pg_get_timezone_name(session_timezone)
                                        : GetConfigOption(name, false, false);
}

// Another name for the same rules, as Etc/UTC is for UTC.
bool is_current_zone(const char *name) {
    pg_tz *zone = pg_tzset(name);
    long offset = 0;
    long current_offset = 0;
    if (zone == nullptr || !pg_get_timezone_offset(zone, &offset) ||
        !pg_get_timezone_offset(session_timezone, &current_offset) || offset != current_offset)
        return false;
    pg_time_t epoch = 0;
    const char *abbreviation = pg_localtime(&epoch, zone)->tm_zone;
    return strcmp(abbreviation, pg_localtime(&epoch, session_timezone)->tm_zone) == 0;
}

bool acts_the_same(const Recorded &recorded) {
    const char *current = current_value(recorded.setting, recorded.name);
    if (recorded.value == current)
        return true;
    if (recorded.setting == time_zone_setting)
        return is_current_zone(recorded.text());
    // Every positive value means the shortest exact form, and drivers set various ones.
    return recorded.setting == float_digits_setting && !recorded.value.empty() &&
           pg_strtoint32(recorded.text()) > 0 && pg_strtoint32(current) > 0;
}

} // namespace

const char *record_settings() {
    StringInfoData values;
    initStringInfo(&values);
    for (std::size_t bit = 0; bit < names.size(); bit++) {
        const char *value = current_value(SettingSet{1} << bit, names[bit]);
        appendStringInfo(&values, "%.*s\n", static_cast<int>(strcspn(value, "\n")), value);
    }
    return values.data;
}

const char *first_changed_setting(const char *recorded, SettingSet settings) {
    const char *changed = nullptr;
    any_recorded(recorded, settings, [&](const Recorded &one) {
        changed = acts_the_same(one) ? nullptr : one.name;
        return changed != nullptr;
    });
    return changed;
}

const char *recorded_time_zone(const char *recorded) {
    return pnstrdup(recorded, strcspn(recorded, "\n"));
}

const char *describe_settings(const char *recorded, SettingSet settings) {
    const char *text = nullptr;
    any_recorded(recorded, settings, [&](const Recorded &one) {
        text = psprintf("%s%s%s=%s", text ? text : "", text ? "; " : "", one.name, one.text());
        return false;
    });
    return text;
}

void apply_settings(const char *recorded, SettingSet settings) {
    any_recorded(recorded, settings, [](const Recorded &one) {
        if (!acts_the_same(one))
            set_config_option(one.name, one.text(), PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                              true, 0, false);
        return false;
    });
}

} // namespace mvrewrite
