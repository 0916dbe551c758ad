#include "knowledge/calls.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "utils/array.h"
}

namespace mvrewrite {
namespace {

// No built-in operator among these types returns NULL for values.
constexpr std::array plain_types = std::to_array<Oid>(
    {BOOLOID,    INT2OID, INT4OID, INT8OID,   FLOAT4OID,    FLOAT8OID,      NUMERICOID, MONEYOID,
     OIDOID,     CHAROID, NAMEOID, TEXTOID,   BPCHAROID,    VARCHAROID,     BYTEAOID,   UUIDOID,
     ANYENUMOID, DATEOID, TIMEOID, TIMETZOID, TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID});

// Nor does a built-in function of one of these names, which include the casts. Absent for a reason:
// an infinite timestamp has no time of day and no to_char, and a pattern may match no substring.
constexpr std::array total_functions = std::to_array<std::string_view>(
    {"abs",         "age",     "bool",     "bpchar",     "btrim",       "ceil",      "ceiling",
     "char_length", "date",    "date_bin", "date_trunc", "div",         "exp",       "float4",
     "float8",      "floor",   "initcap",  "int2",       "int4",        "int8",      "interval",
     "left",        "length",  "ln",       "log",        "lower",       "lpad",      "ltrim",
     "make_date",   "md5",     "mod",      "money",      "now",         "numeric",   "position",
     "power",       "replace", "right",    "round",      "rpad",        "rtrim",     "sign",
     "split_part",  "sqrt",    "strpos",   "substr",     "text",        "timestamp", "timestamptz",
     "timezone",    "trunc",   "upper",    "varchar",    "width_bucket"});

// The fields that even an infinite date has.
constexpr std::array unbounded_fields = std::to_array<std::string_view>(
    {"century", "decade", "epoch", "isoyear", "millennium", "year"});

template <class Items, class Item>
bool contains(const Items &items, const Item &item) {
    return std::ranges::find(items, item) != items.end();
}

struct Traits {
    bool read : 1;
    bool strict : 1;
    bool plain : 1; // built in, over plain types alone
    bool total : 1;
    bool extracts_field : 1;
};

Traits read_traits(Oid function) {
    HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    if (row == nullptr)
        elog(ERROR, "cache lookup failed for function %u", function);
    const auto *form = reinterpret_cast<Form_pg_proc>(GETSTRUCT(row));
    auto is_plain = [](Oid type) { return contains(plain_types, type); };
    std::string_view name = NameStr(form->proname);
    bool built_in = function < FirstGenbkiObjectId && !form->proretset;

    Traits traits{};
    traits.read = true;
    traits.strict = form->proisstrict && !form->proretset;
    traits.plain = built_in && is_plain(form->prorettype) &&
                   all_of(std::span(form->proargtypes.values, form->pronargs), is_plain);
    traits.total =
        traits.plain && (contains(total_functions, name) ||
                         (name == "substring" && form->proargtypes.values[1] == INT4OID));
    traits.extracts_field = traits.plain && (name == "extract" || name == "date_part");
    ReleaseSysCache(row);
    return traits;
}

Traits traits_of(Oid function) {
    static std::array<Traits, FirstGenbkiObjectId> built_in;
    if (function >= built_in.size())
        return read_traits(function);
    if (!built_in[function].read)
        built_in[function] = read_traits(function);
    return built_in[function];
}

bool is_unbounded_field(const Node *field) {
    const auto *name = as<Const>(field);
    if (name == nullptr || name->constisnull)
        return false;
    const char *given = TextDatumGetCString(name->constvalue);
    return any_of(unbounded_fields,
                  [&](std::string_view known) { return pg_strcasecmp(known.data(), given) == 0; });
}

} // namespace

Call::Call(const Node *node) : node_(node) {
    auto read_operator = [&](const auto *call) {
        function_ = call->opfuncid != InvalidOid ? call->opfuncid : get_opcode(call->opno);
        arguments_ = call->args;
    };
    if (const auto *call = as<FuncExpr>(node)) {
        function_ = call->funcid;
        arguments_ = call->args;
    } else if (const auto *list_test = as<ScalarArrayOpExpr>(node)) {
        read_operator(list_test);
    } else {
        read_operator(reinterpret_cast<const OpExpr *>(node));
    }
}

bool Call::is_strict() const {
    return traits_of(function_).strict;
}

bool Call::is_total() const {
    Traits traits = traits_of(function_);
    if (!is<FuncExpr>(node_))
        return traits.plain;
    return traits.total || (traits.extracts_field && is_unbounded_field(first(arguments_)));
}

bool has_elements(const Node *array) {
    if (const auto *list = as<ArrayExpr>(array))
        return list->elements != NIL && !list->multidims;
    const auto *constant = as<Const>(array);
    if (constant == nullptr || constant->constisnull)
        return false;
    ArrayType *value = DatumGetArrayTypeP(constant->constvalue);
    return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value)) > 0;
}

} // namespace mvrewrite
