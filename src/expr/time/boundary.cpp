#include "expr/time/boundary.h"

#include "expr/time/arithmetic.h"

extern "C" {
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "nodes/supportnodes.h"
#include "utils/array.h"
}

namespace mvrewrite::chrono {
namespace {

constexpr std::array<std::string_view, 6> strategy_names = {"", "<", "<=", "", ">=", ">"};

using Numbers = std::array<int64, 11>;

Numbers to_numbers(const Ruler &ruler) {
    const Grain &grain = ruler.cells.grain;
    return {grain.width,       grain.origin,      grain.months,
            grain.first_month, ruler.cells.lead,  ruler.cells.by_instant,
            ruler.resolution,  ruler.of_instants, ruler.on_clock,
            ruler.plus,        ruler.unit};
}

std::optional<Ruler> from_numbers(const Numbers &numbers, const pg_tz *rules) {
    auto [width, origin, months, first_month, lead, by_instant, resolution, of_instants, on_clock,
          plus, unit] = numbers;
    auto is_moderate = [](int64 number) {
        return -1000 * one_year < number && number < 1000 * one_year;
    };
    if (!std::ranges::all_of(numbers, is_moderate) || (width > 0) == (months > 0) ||
        months > 12'000 || resolution <= 0 || unit <= 0)
        return std::nullopt;
    Grain grain =
        width > 0 ? Grain::every(width) : Grain::monthly(static_cast<int32>(months), first_month);
    return Ruler{{grain.shifted(origin), rules, lead, by_instant != 0},
                 resolution,
                 of_instants != 0,
                 on_clock != 0,
                 plus,
                 unit};
}

Node *extension_call(const char *name, std::initializer_list<Oid> declared, List *arguments,
                     Oid type) {
    Oid function = GetSysCacheOid3(
        PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
        PointerGetDatum(buildoidvector(declared.begin(), static_cast<int>(declared.size()))),
        ObjectIdGetDatum(get_namespace_oid("mvrewrite", false)));
    if (!OidIsValid(function))
        elog(ERROR, "function mvrewrite.%s is missing", name);
    return as_node(
        makeFuncExpr(function, type, arguments, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
}

const char *function_returning(Oid type) {
    switch (type) {
    case DATEOID:
        return "date_boundary";
    case TIMESTAMPOID:
        return "timestamp_boundary";
    case TIMESTAMPTZOID:
        return "timestamptz_boundary";
    default:
        return "bigint_boundary";
    }
}

[[noreturn]] void reject(const char *argument) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("invalid %s for a bucket boundary", argument),
            errhint("Pass the arguments that mvrewrite.explain() prints."));
    pg_unreachable();
}

// A call's arguments, decoded, and its last answer: a scan's filter asks again for every row.
struct BoundaryCall {
    Ruler ruler;
    int strategy = 0;
    Oid bound_type = InvalidOid;
    Oid result_type = InvalidOid;
    const pg_tz *session = nullptr;
    Micros bound = 0;
    std::optional<Micros> boundary = {};
};

BoundaryCall decode(FunctionCallInfo fcinfo) {
    Oid bound_type = get_fn_expr_argtype(fcinfo->flinfo, 0);
    if (!is_time_type(bound_type))
        reject("type of bound");
    std::string_view name = text_to_cstring(PG_GETARG_TEXT_PP(1));
    const auto *found = std::ranges::find(strategy_names, name);
    if (name.empty() || found == strategy_names.end())
        reject("comparison");

    const char *zone_name = text_to_cstring(PG_GETARG_TEXT_PP(3));
    std::optional<Zone> zone = zone_name[0] == '\0' ? Zone{} : zone_of_setting(zone_name);
    if (!zone || zone->offset != 0)
        reject("time zone");

    ArrayType *array = PG_GETARG_ARRAYTYPE_P(2);
    Numbers numbers{};
    if (ARR_NDIM(array) == 1 && !ARR_HASNULL(array) && ARR_DIMS(array)[0] == std::ssize(numbers))
        memcpy(numbers.data(), ARR_DATA_PTR(array), sizeof(numbers));
    std::optional<Ruler> ruler = from_numbers(numbers, zone->rules);
    if (!ruler)
        reject("description of buckets");
    return {*ruler, static_cast<int>(found - strategy_names.begin()), bound_type,
            get_fn_expr_rettype(fcinfo->flinfo)};
}

} // namespace

Micros Ruler::threshold(Micros bound, Oid bound_type, int strategy) const {
    if (bound < earliest_time || bound > latest_time)
        return bound;
    if (of_instants && bound_type != TIMESTAMPTZOID)
        bound = instant_of(session_zone(), bound);
    // Before the clock is read: follow() calls a bound aligned by the reading of this very instant.
    if (strategy == BTGreaterStrategyNumber || strategy == BTLessEqualStrategyNumber)
        bound++;
    if (!of_instants && bound_type == TIMESTAMPTZOID) {
        Zone zone = session_zone();
        Micros inwards = (strategy > BTEqualStrategyNumber ? 3 : -3) * one_day;
        bound = zone.rules == nullptr ? bound + zone.offset
                                      : steady_reading(zone.rules, bound).value_or(bound + inwards);
    }
    return Grain::every(resolution).ceil(bound);
}

std::optional<Micros> Ruler::boundary(Micros bound, Oid bound_type, int strategy) const {
    if (strategy == BTGreaterStrategyNumber && bound == plus_infinity)
        return std::nullopt;
    if (!is_finite(bound) && strategy != BTGreaterStrategyNumber)
        return bound;
    // Bounds beyond the times that we compute with are taken as they come, zone or no zone.
    Micros time = threshold(bound, bound_type, strategy);
    if (strategy > BTEqualStrategyNumber)
        return cells.split_after(std::max(time, earliest_time + 2 * one_day));
    return cells.split_before(std::min(time, latest_time - 2 * one_day));
}

Datum Ruler::output(Micros boundary, Oid type) const {
    if (is_finite(boundary))
        boundary = (on_clock ? cells.label(boundary) : boundary) + plus;
    if (type != INT8OID)
        return time_datum(boundary, type);
    return Int64GetDatum(is_finite(boundary) ? -floor_div(-boundary, unit) : boundary);
}

bool is_fixed_bound(const Ruler &ruler, const Node *bound) {
    auto *constant = as<Const>(bound);
    return constant != nullptr && !constant->constisnull &&
           (constant->consttype == TIMESTAMPTZOID) == ruler.of_instants;
}

Node *boundary_expression(const Ruler &ruler, Node *bound, int strategy, Oid type) {
    if (is_fixed_bound(ruler, bound)) {
        const Const *value = as<Const>(bound);
        std::optional<Micros> found = ruler.boundary(time_of(value->constvalue, value->consttype),
                                                     value->consttype, strategy);
        return found ? constant_of(type, ruler.output(*found, type))
                     : as_node(makeNullConst(type, -1, InvalidOid));
    }

    std::array<Datum, Numbers().size()> numbers{};
    std::ranges::transform(to_numbers(ruler), numbers.begin(),
                           [](int64 number) { return Int64GetDatum(number); });
    ArrayType *array = construct_array(numbers.data(), numbers.size(), INT8OID, sizeof(int64),
                                       FLOAT8PASSBYVAL, TYPALIGN_DOUBLE);
    const pg_tz *rules = ruler.cells.rules;
    return extension_call(
        function_returning(type), {ANYELEMENTOID, TEXTOID, INT8ARRAYOID, TEXTOID},
        list_of(
            bound, text_const(strategy_names.at(strategy).data()),
            constant_of(INT8ARRAYOID, PointerGetDatum(array)),
            text_const(rules != nullptr ? pg_get_timezone_name(const_cast<pg_tz *>(rules)) : "")),
        type);
}

Datum compute_boundary(FunctionCallInfo fcinfo) {
    FmgrInfo *site = fcinfo->flinfo;
    auto *state = static_cast<BoundaryCall *>(site->fn_extra);
    if (state == nullptr) {
        state = make<BoundaryCall>(decode(fcinfo));
        auto *called = as<FuncExpr>(site->fn_expr);
        if (called != nullptr &&
            std::all_of(std::next(each(called->args).begin()), each(called->args).end(), is<Const>))
            site->fn_extra = state =
                in_context(site->fn_mcxt, [&] { return make<BoundaryCall>(*state); });
    }

    Micros bound = time_of(PG_GETARG_DATUM(0), state->bound_type);
    if (state->session != session_timezone || state->bound != bound) {
        state->boundary = state->ruler.boundary(bound, state->bound_type, state->strategy);
        state->session = session_timezone;
        state->bound = bound;
    }
    if (!state->boundary)
        PG_RETURN_NULL();
    return state->ruler.output(*state->boundary, state->result_type);
}

Node *estimated_as(Node *value, Micros estimate) {
    Oid type = exprType(value);
    return extension_call("estimated_as", {ANYELEMENTOID, ANYELEMENTOID, TIMESTAMPTZOID},
                          list_of(value, time_const(estimate, type), call(F_NOW, NIL)), type);
}

// The planner computes now() only when it estimates. So the last argument is a constant only then,
// and the call is never replaced in what is executed.
Node *support_estimate(Node *request) {
    if (!IsA(request, SupportRequestSimplify))
        return nullptr;
    const List *arguments = reinterpret_cast<SupportRequestSimplify *>(request)->fcall->args;
    return is<Const>(llast(arguments)) ? second(arguments) : nullptr;
}

} // namespace mvrewrite::chrono
