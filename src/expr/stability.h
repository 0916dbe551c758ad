// Whether a stored result can stand for computing it again: it can if the expression depends on
// nothing but its rows and on settings that we record.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// A bit for each setting that built-in functions read (TimeZone, DateStyle and the like).
using SettingSet = uint32;
constexpr SettingSet time_zone_setting = 1;

// The settings that an expression, list or whole Query depends on, subqueries included.
SettingSet settings_read_by(const void *tree);

// The first node whose value can change while rows and those settings do not (now(), random(),
// current_user, a stable function of the user's, TABLESAMPLE, a system column), or null.
Node *find_unrepeatable(const void *tree);

} // namespace mvrewrite
