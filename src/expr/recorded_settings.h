// The settings that built-in functions read, and their values as one string that can be stored.
#pragma once

#include "expr/stability.h"

namespace mvrewrite {

constexpr SettingSet date_style_setting = 1 << 1;
constexpr SettingSet interval_style_setting = 1 << 2;
constexpr SettingSet float_digits_setting = 1 << 3;
constexpr SettingSet bytea_output_setting = 1 << 4;
constexpr SettingSet monetary_setting = 1 << 5;
constexpr SettingSet numeric_setting = 1 << 6;
constexpr SettingSet time_names_setting = 1 << 7;
constexpr SettingSet zone_abbreviations_setting = 1 << 8;
constexpr SettingSet text_search_setting = 1 << 9;
constexpr SettingSet array_nulls_setting = 1 << 10;
constexpr SettingSet xml_settings = 3 << 11;
constexpr SettingSet quoting_setting = 1 << 13;

// The current values of them all.
const char *record_settings();

// The name of the first of these whose current value does not act as the recorded one, or null.
const char *first_changed_setting(const char *recorded, SettingSet settings);

const char *recorded_time_zone(const char *recorded);

// "TimeZone=UTC; DateStyle=ISO, MDY", or null for no settings.
const char *describe_settings(const char *recorded, SettingSet settings);

// Sets these to their recorded values until the current GUC nest level ends.
void apply_settings(const char *recorded, SettingSet settings);

} // namespace mvrewrite
