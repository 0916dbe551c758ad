// Whether a stored result can stand for computing it again: it can if the expression depends on
// nothing but its rows and on settings that we record.
#pragma once

#include "pg/memory.h"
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

// The functions that the node itself calls, with the expressions that it passes to each.
void for_each_call(Node *node, FunctionRef<void(Oid function, List *arguments)> visit);

// The types that the node itself may turn into text, or read from text.
void for_each_converted_type(Node *node, FunctionRef<void(Oid type)> visit);

// The type of any node that is an expression with a value of its own, or else InvalidOid.
Oid source_type(const Node *node);

} // namespace mvrewrite
