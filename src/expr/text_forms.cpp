#include "expr/text_forms.h"

#include "pg/catalog_row.h"

extern "C" {
#include "catalog/pg_proc.h"
}

namespace mvrewrite {
namespace {

constexpr SettingSet any_output = time_zone_setting | date_style_setting | interval_style_setting |
                                  float_digits_setting | bytea_output_setting | monetary_setting;

std::optional<SettingSet> built_in_output(Oid type, bool as_json) {
    SettingSet date_style = as_json ? 0 : date_style_setting; // JSON is always ISO 8601
    switch (type) {
    case DATEOID:
    case TIMESTAMPOID:
        return date_style;
    case TIMESTAMPTZOID:
        return date_style | time_zone_setting;
    case INTERVALOID:
        return interval_style_setting;
    case FLOAT4OID:
    case FLOAT8OID:
    case POINTOID:
    case LSEGOID:
    case LINEOID:
    case BOXOID:
    case PATHOID:
    case POLYGONOID:
    case CIRCLEOID:
        return float_digits_setting;
    case BYTEAOID:
        return bytea_output_setting;
    case MONEYOID:
        return monetary_setting;
    case RECORDOID:
        return any_output;
    default:
        return std::nullopt;
    }
}

// Dates and times are not here, and so stay unrecorded: the text may say 'now' or 'today'.
std::optional<SettingSet> built_in_input(Oid type) {
    switch (type) {
    case INTERVALOID:
        return interval_style_setting;
    case MONEYOID:
        return monetary_setting;
    case XMLOID:
        return xml_settings;
    default:
        return std::nullopt;
    }
}

} // namespace

void for_each_inner_type(Oid type, FunctionRef<void(Oid)> visit) {
    check_stack_depth();
    const auto *row = cached_row<FormData_pg_type>(TYPEOID, type);
    if (!row)
        return;
    if (row->typtype == TYPTYPE_DOMAIN)
        visit(row->typbasetype);
    else if (row->typtype == TYPTYPE_RANGE)
        visit(get_range_subtype(type));
    else if (row->typtype == TYPTYPE_MULTIRANGE)
        visit(get_multirange_range(type));
    else if (row->typtype == TYPTYPE_COMPOSITE)
        for_each_attribute(row->typrelid, [&](const auto &column) { visit(column.atttypid); });
    else if (IsTrueArrayType(row))
        visit(row->typelem);
}

SettingSet text_form_of(Oid type, TextForm form) {
    bool is_input = form == TextForm::Input;
    if (auto known =
            is_input ? built_in_input(type) : built_in_output(type, form == TextForm::JsonOutput))
        return *known;
    const auto *row = cached_row<FormData_pg_type>(TYPEOID, type);
    if (!row)
        return unrecorded;
    bool is_array = IsTrueArrayType(row);
    if (row->typtype == TYPTYPE_PSEUDO && !is_array)
        return is_input && type != CSTRINGOID ? unrecorded : 0;
    if (row->typtype == TYPTYPE_BASE && !is_array) {
        if (func_volatile(is_input ? row->typinput : row->typoutput) != PROVOLATILE_IMMUTABLE)
            return unrecorded;
        // Extensions print floats with the server's routine.
        return type >= FirstNormalObjectId && !is_input ? float_digits_setting : 0;
    }
    if (row->typtype == TYPTYPE_RANGE && !is_input)
        form = TextForm::Output;
    SettingSet settings = is_array && is_input ? array_nulls_setting : 0;
    for_each_inner_type(type, [&](Oid inner) { settings |= text_form_of(inner, form); });
    return settings;
}

} // namespace mvrewrite
