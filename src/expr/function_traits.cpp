#include "expr/function_traits.h"

#include "pg/catalog_row.h"
#include "pg/zone_abbreviation.h"

extern "C" {
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
}

namespace mvrewrite {
namespace {

struct Rule {
    const char *name; // a * at either end stands for anything
    FunctionTraits traits;
};

constexpr SettingSet zone = time_zone_setting;
constexpr SettingSet number_format = numeric_setting | monetary_setting;
constexpr FunctionTraits prints = {0, TextForm::Output};
constexpr FunctionTraits prints_json = {0, TextForm::JsonOutput};
constexpr FunctionTraits parses = {0, TextForm::Input};

// The STABLE built-ins that depend on recorded settings only. Any other is unrecorded.
constexpr Rule stable_rules[] = {
    {"date", {zone}},
    {"time", {zone}},
    {"timetz", {zone}},
    {"timestamp", {zone}},
    {"timezone", {zone}},
    {"date_part", {zone}},
    {"extract", {zone}},
    {"date_trunc", {zone}},
    {"date_add", {zone}},
    {"date_subtract", {zone}},
    {"overlaps", {zone}},
    {"in_range", {zone}},
    {"generate_series", {zone}},
    {"timestamptz_*", {zone}}, // arithmetic, and comparisons with date and timestamp
    {"*timestamptz", {zone}},
    {"to_char", {number_format}},
    {"to_number", {number_format}},
    {"to_date", {time_names_setting}},
    {"to_timestamp", {zone | time_names_setting | zone_abbreviations_setting}},
    {"money", {monetary_setting}},
    {"numeric", {monetary_setting}},
    {"concat*", prints},
    {"format", prints},
    {"quote_literal", prints},
    {"quote_nullable", prints},
    {"textanycat", prints},
    {"anytextcat", prints},
    {"array_to_string", prints},
    {"*to_json", prints_json},
    {"to_jsonb", prints_json},
    {"json_build_*", prints_json},
    {"jsonb_build_*", prints_json},
    {"json_agg*", prints_json},
    {"jsonb_agg*", prints_json},
    {"json_object_agg*", prints},
    {"jsonb_object_agg*", prints},
    {"json_populate_*", parses},
    {"jsonb_populate_*", parses},
    {"*_to_record", parses},
    {"*_to_recordset", parses},
    {"jsonb_path_*", {zone}},
    {"*to_tsvector", {text_search_setting}},
    {"*to_tsquery", {text_search_setting}},
    {"ts_headline", {text_search_setting}},
    {"ts_match_*", {text_search_setting}},
    {"xml", {xml_settings}},
    {"xml_is_well_formed", {xml_settings}},
    {"length", {}}, // these three take the name of an encoding
    {"convert_from", {}},
    {"convert_to", {}},
};

// Overloads that differ from the others of their name, and IMMUTABLE functions that are not.
std::optional<FunctionTraits> exception_for(Oid function) {
    switch (function) {
    case F_TIMETZ_TIME: // these take today's offset
    case F_TIMEZONE_TEXT_TIMETZ:
    case F_TIMESTAMPTZ_IN:
        return {{unrecorded}};
    case F_TIMESTAMPTZ_OUT:
    case F_FLOAT4OUT:
    case F_FLOAT8OUT:
    case F_BYTEAOUT:
    case F_POINT_OUT:
    case F_LSEG_OUT:
    case F_LINE_OUT:
    case F_BOX_OUT:
    case F_PATH_OUT:
    case F_POLY_OUT:
    case F_CIRCLE_OUT:
        return prints;
    case F_TO_CHAR_TIMESTAMPTZ_TEXT:
        return {{zone | time_names_setting}};
    case F_TO_CHAR_TIMESTAMP_TEXT:
    case F_TO_CHAR_INTERVAL_TEXT:
        return {{time_names_setting}};
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
    case F_TIMEZONE_TEXT_TIMESTAMP:
    case F_TIMEZONE_TEXT_TIMESTAMPTZ:
    case F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8_TEXT:
        return {{zone_abbreviations_setting | (abbreviations_follow_time_zone ? zone : 0)}};
    case F_AGE_TIMESTAMPTZ_TIMESTAMPTZ:
        return {{zone}};
    case F_QUOTE_IDENT:
        return {{quoting_setting}};
    case F_FORMAT_TEXT_ANY:
        return {{quoting_setting, TextForm::Output}};
    default:
        return std::nullopt;
    }
}

bool matches(std::string_view pattern, std::string_view name) {
    if (pattern.starts_with('*'))
        return name.ends_with(std::string_view(pattern.begin() + 1, pattern.end()));
    if (pattern.ends_with('*'))
        return name.starts_with(std::string_view(pattern.begin(), pattern.end() - 1));
    return name == pattern;
}

FunctionTraits built_in_traits(Oid function) {
    if (auto exception = exception_for(function))
        return *exception;
    const auto *row = cached_row<FormData_pg_proc>(PROCOID, function);
    if (!row || row->provolatile == PROVOLATILE_VOLATILE)
        return {unrecorded};
    std::string_view name = NameStr(row->proname);
    // An aggregate's own label says nothing: jsonb_object_agg is IMMUTABLE, and its parts are not.
    if (row->provolatile == PROVOLATILE_IMMUTABLE && !name.starts_with("jsonb_object_agg") &&
        !name.starts_with("jsonb_agg"))
        return {};
    if (name == "timezone" && row->prorettype == TIMETZOID)
        return {unrecorded};
    for (const Rule &rule : stable_rules)
        if (matches(rule.name, name))
            return rule.traits;
    return {unrecorded};
}

// A common way to get an expression into an index is an IMMUTABLE wrapper around a cast that is
// not. So a user's function is taken to follow the settings that print its arguments.
FunctionTraits user_traits(Oid function) {
    const auto *row = cached_row<FormData_pg_proc>(PROCOID, function);
    if (!row || row->provolatile != PROVOLATILE_IMMUTABLE)
        return {unrecorded};
    FunctionTraits traits = prints;
    if (row->prorettype == TIMESTAMPTZOID)
        traits.settings = zone;
    for_each_support_function(function,
                              [&](Oid part) { traits.settings |= traits_of(part).settings; });
    return traits;
}

} // namespace

FunctionTraits traits_of(Oid function) {
    static constinit std::array<std::optional<FunctionTraits>, FirstGenbkiObjectId> built_ins;
    if (function >= built_ins.size())
        return user_traits(function);
    auto &known = built_ins[function];
    if (!known)
        known = built_in_traits(function);
    return *known;
}

void for_each_support_function(Oid aggregate, FunctionRef<void(Oid)> visit) {
    const auto *row = cached_row<FormData_pg_aggregate>(AGGFNOID, aggregate);
    if (!row)
        return;
    for (Oid function :
         {row->aggtransfn, row->aggfinalfn, row->aggcombinefn, row->aggserialfn, row->aggdeserialfn,
          row->aggmtransfn, row->aggminvtransfn, row->aggmfinalfn})
        if (OidIsValid(function))
            visit(function);
}

} // namespace mvrewrite
