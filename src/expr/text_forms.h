// What the text form of a value depends on, besides the value.
#pragma once

#include "expr/recorded_settings.h"

namespace mvrewrite {

// Joins a SettingSet for what no setting covers: the clock, the search path, the user.
constexpr SettingSet unrecorded = SettingSet{1} << 31;

enum class TextForm { Output, JsonOutput, Input };

// Enum labels and the columns of a row type count as definitions, and are not reported here.
SettingSet text_form_of(Oid type, TextForm form);

// The types directly inside an array, domain, range or composite type.
void for_each_inner_type(Oid type, FunctionRef<void(Oid)> visit);

} // namespace mvrewrite
