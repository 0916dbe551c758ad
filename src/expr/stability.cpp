#include "expr/stability.h"

#include "expr/function_traits.h"
#include "expr/time/zone.h"
#include "pg/sql_json.h"
#include "pg/walk.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

using Conversion = FunctionRef<void(Oid type, TextForm form)>;

void print_each(const List *arguments, TextForm form, Conversion visit) {
    check_stack_depth();
    for (Node *argument : each(arguments)) {
        if (auto *entry = as<TargetEntry>(argument))
            argument = as_node(entry->expr);
        if (auto *row = as<RowExpr>(argument); row != nullptr && row->row_typeid == RECORDOID)
            print_each(row->args, form, visit);
        else
            visit(exprType(argument), form);
    }
}

// A number's digits cannot spell 'today', so 20240301::text::date depends on settings alone.
bool reads_time_from_number(const CoerceViaIO *cast) {
    auto *inner = as<CoerceViaIO>(cast->arg);
    Oid source = exprType(as_node(inner ? inner->arg : cast->arg));
    return cast->resulttype == DATEOID && (source == INT4OID || source == INT8OID);
}

// Each conversion to or from text that is not inside a function.
void for_each_own_conversion(Node *node, Conversion visit) {
    if (auto *cast = as<CoerceViaIO>(node)) {
        print_each(list_of(cast->arg), TextForm::Output, visit);
        visit(cast->resulttype, reads_time_from_number(cast) ? TextForm::Output : TextForm::Input);
    } else if (IsA(node, XmlExpr)) {
        print_each(castNode(XmlExpr, node)->named_args, TextForm::Output, visit);
        print_each(castNode(XmlExpr, node)->args, TextForm::Output, visit);
    } else if (IsA(node, TableFunc)) {
        for (Oid type : each_oid(castNode(TableFunc, node)->coltypes))
            visit(type, TextForm::Input);
    } else if (auto *function = as<RangeTblFunction>(node)) {
        for (Oid type : each_oid(function->funccoltypes))
            visit(type, TextForm::Input);
    } else if (is_sql_json(node)) {
        visit(RECORDOID, TextForm::JsonOutput);
        visit(exprType(node), TextForm::Input);
    }
}

void for_each_conversion(Node *node, const FunctionTraits &traits, const List *arguments,
                         Conversion visit) {
    if (traits.converts == TextForm::Input && exprType(node) != RECORDOID)
        visit(exprType(node), TextForm::Input);
    else if (traits.converts)
        print_each(arguments, *traits.converts, visit);
}

const char *constant_text(const List *arguments, int index) {
    auto *constant = as<Const>(list_nth(arguments, index));
    return constant && !constant->constisnull ? TextDatumGetCString(constant->constvalue) : nullptr;
}

bool mentions(const char *text, const char *word) {
    return text == nullptr || strcasestr(text, word) != nullptr;
}

SettingSet unread_for_zone(const Node *name) {
    bool is_plain = is<Const>(name) && !chrono::may_be_abbreviation(as<Const>(name));
    return is_plain ? time_zone_setting | zone_abbreviations_setting : 0;
}

// The function's settings that these arguments leave unread.
SettingSet unread_settings(Oid function, const List *arguments) {
    if (arguments == NIL)
        return 0;
    switch (function) {
    case F_EXTRACT_TEXT_TIMESTAMPTZ:
    case F_DATE_PART_TEXT_TIMESTAMPTZ: {
        const char *field = constant_text(arguments, 0);
        return field != nullptr && pg_strcasecmp(field, "epoch") == 0 ? time_zone_setting : 0;
    }
    case F_TIMESTAMPTZ_PL_INTERVAL:
    case F_TIMESTAMPTZ_MI_INTERVAL: {
        auto *step = as<Const>(lsecond(arguments));
        const Interval *span =
            step && !step->constisnull ? DatumGetIntervalP(step->constvalue) : nullptr;
        return span != nullptr && span->month == 0 && span->day == 0 ? time_zone_setting : 0;
    }
    case F_TO_CHAR_TIMESTAMPTZ_TEXT:
    case F_TO_CHAR_TIMESTAMP_TEXT:
    case F_TO_DATE:
    case F_TO_TIMESTAMP_TEXT_TEXT:
        return mentions(constant_text(arguments, 1), "TM") ? 0 : time_names_setting;
    case F_TIMEZONE_TEXT_TIMESTAMP:
    case F_TIMEZONE_TEXT_TIMESTAMPTZ:
        return unread_for_zone(first(arguments));
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
    case F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8_TEXT:
        return unread_for_zone(as_node(llast(arguments)));
    case F_FORMAT_TEXT_ANY:
        return mentions(constant_text(arguments, 0), "I") ? 0 : quoting_setting;
    default:
        return 0;
    }
}

bool is_unrepeatable_itself(Node *node) {
    switch (nodeTag(node)) {
    case T_Var:
        return as<Var>(node)->varattno < 0;
    case T_Query:
        return as<Query>(node)->rowMarks != NIL;
    case T_SQLValueFunction:
    case T_NextValueExpr:
    case T_CurrentOfExpr:
    case T_TableSampleClause:
        return true;
    default:
        return is_sql_json(node) && contain_mutable_functions(node);
    }
}

// What the node itself depends on, apart from its children.
SettingSet dependencies_of(Node *node) {
    if (is_unrepeatable_itself(node))
        return unrecorded;
    SettingSet settings = IsA(node, XmlExpr) ? xml_settings : 0;
    auto add_conversion = [&](Oid type, TextForm form) { settings |= text_form_of(type, form); };
    for_each_own_conversion(node, add_conversion);
    for_each_call(node, [&](Oid function, List *arguments) {
        FunctionTraits traits = traits_of(function);
        if (traits.settings != 0)
            settings |= traits.settings & ~unread_settings(function, arguments);
        for_each_conversion(node, traits, arguments, add_conversion);
    });
    return settings;
}

bool prints_unknown_row(Node *node) {
    bool found = false;
    for_each_converted_type(
        node, [&](Oid type) { found |= type == RECORDOID || type == RECORDARRAYOID; });
    return found;
}

} // namespace

void for_each_call(Node *node, FunctionRef<void(Oid, List *)> visit) {
    switch (nodeTag(node)) {
    case T_FuncExpr:
        return visit(as<FuncExpr>(node)->funcid, as<FuncExpr>(node)->args);
    case T_Aggref:
        return visit(as<Aggref>(node)->aggfnoid, as<Aggref>(node)->args);
    case T_WindowFunc:
        return visit(as<WindowFunc>(node)->winfnoid, as<WindowFunc>(node)->args);
    case T_OpExpr:
    case T_DistinctExpr:
    case T_NullIfExpr: {
        auto *call = reinterpret_cast<OpExpr *>(node);
        return visit(OidIsValid(call->opfuncid) ? call->opfuncid : get_opcode(call->opno),
                     call->args);
    }
    case T_ScalarArrayOpExpr:
        return visit(get_opcode(as<ScalarArrayOpExpr>(node)->opno),
                     as<ScalarArrayOpExpr>(node)->args);
    case T_RowCompareExpr:
        for (Oid comparison : each_oid(as<RowCompareExpr>(node)->opnos))
            visit(get_opcode(comparison), NIL);
        return;
    case T_Query:
        for (auto *window : each<WindowClause>(as<Query>(node)->windowClause))
            for (Oid function : {window->startInRangeFunc, window->endInRangeFunc})
                if (OidIsValid(function))
                    visit(function, NIL);
        return;
    default:
        return;
    }
}

void for_each_converted_type(Node *node, FunctionRef<void(Oid)> visit) {
    auto show = [&](Oid type, TextForm) { visit(type); };
    for_each_own_conversion(node, show);
    for_each_call(node, [&](Oid function, List *arguments) {
        for_each_conversion(node, traits_of(function), arguments, show);
    });
}

Oid source_type(const Node *node) {
    bool has_value = is<Var>(node) || is<Const>(node) || is<FuncExpr>(node) ||
                     is<RelabelType>(node) || is<CoerceViaIO>(node) || is<RowExpr>(node);
    return has_value ? exprType(node) : InvalidOid;
}

SettingSet settings_read_by(const void *tree) {
    SettingSet settings = 0;
    any_node(tree, [&](Node *node) {
        settings |= dependencies_of(node);
        return false;
    });
    return settings & ~unrecorded;
}

Node *find_unrepeatable(const void *tree) {
    Node *found = nullptr;
    auto find = [&](const auto &test) {
        return any_node(tree, [&](Node *node) { return test(node) && (found = node) != nullptr; });
    };
    if (find([](Node *node) { return (dependencies_of(node) & unrecorded) != 0; }))
        return found;
    // A subquery's row may hold any value of the tree, such as a regclass.
    if (any_node(tree, prints_unknown_row))
        find([](Node *node) {
            Oid type = source_type(node);
            return OidIsValid(type) && (text_form_of(type, TextForm::Output) & unrecorded) != 0;
        });
    return found;
}

} // namespace mvrewrite
