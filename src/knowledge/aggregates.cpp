// What is known of aggregates and window functions, from what is known of the rows that they read.
#include "expr/aggregates.h"

#include "knowledge/facts.h"

namespace mvrewrite {
namespace {

// `argument` is what is known of it in the rows that reach the aggregate.
Knowledge aggregated(AggregateKind kind, const Knowledge &argument, bool has_rows) {
    if (kind == AggregateKind::Other)
        return Knowledge::top();
    if (kind == AggregateKind::Count)
        return argument.always_null() ? Knowledge::constant({Int64GetDatum(0), 8, FLOAT8PASSBYVAL})
                                      : Knowledge::not_null();
    Knowledge result = kind == AggregateKind::Extreme ? argument : argument.nullness();
    bool needs_two =
        kind == AggregateKind::VarianceSample || kind == AggregateKind::DeviationSample;
    return has_rows && !needs_two ? result : join(result, Knowledge::null());
}

bool includes_current_row(const WindowClause *window) {
    constexpr int elsewhere = FRAMEOPTION_START_OFFSET_FOLLOWING |
                              FRAMEOPTION_END_OFFSET_PRECEDING | FRAMEOPTION_EXCLUDE_CURRENT_ROW |
                              FRAMEOPTION_EXCLUDE_GROUP;
    return (window->frameOptions & elsewhere) == 0;
}

} // namespace

Facts Facts::after_grouping() const {
    Facts groups = *this; // a key has the value that it has in one of the group's rows
    groups.aggregate_input_ = this;
    groups.groups_have_rows_ = true;
    return groups;
}

Facts Facts::after_aggregation() const {
    Facts groups;
    groups.outer_ = outer_;
    groups.aggregate_input_ = this;
    return groups;
}

Facts Facts::after_windows(List *window_clauses) const {
    Facts rows = *this;
    rows.window_input_ = this;
    rows.window_clauses_ = window_clauses;
    return rows;
}

Knowledge Facts::evaluate_aggregate(const Aggref *call) const {
    AggregateKind kind = aggregate_kind(call);
    if (aggregate_input_ == nullptr || call->agglevelsup > 0 || kind == AggregateKind::Other)
        return aggregated(kind, Knowledge::top(), false);
    const Facts &input = *aggregate_input_;
    if (input.has_no_rows() || input.never_true(as_node(call->aggfilter)))
        return aggregated(kind, Knowledge::bottom(), false);
    const Node *argument = aggregate_argument(call);
    return aggregated(kind, argument != nullptr ? input.of(argument) : Knowledge::not_null(),
                      groups_have_rows_ && call->aggfilter == nullptr);
}

Knowledge Facts::evaluate_window(const WindowFunc *call) const {
    auto argument = [&](int position) {
        if (position >= list_length(call->args))
            return Knowledge::not_null();
        return window_input_ != nullptr ? window_input_->of(nth(call->args, position))
                                        : Knowledge::top();
    };
    bool has_rows = call->aggfilter == nullptr &&
                    any_of(each<WindowClause>(window_clauses_), [&](const WindowClause *window) {
                        return window->winref == call->winref && includes_current_row(window);
                    });
    switch (call->winfnoid) {
    case F_ROW_NUMBER:
    case F_RANK_:
    case F_DENSE_RANK_:
    case F_PERCENT_RANK_:
    case F_CUME_DIST_:
        return Knowledge::not_null();
    case F_NTILE:
        return join(argument(0), Knowledge::not_null());
    case F_FIRST_VALUE:
    case F_LAST_VALUE:
        return has_rows ? argument(0) : join(argument(0), Knowledge::null());
    case F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
    case F_LEAD_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
        return argument(1).never_null() ? join(argument(0), argument(2)) : Knowledge::top();
    default:
        break;
    }
    if (!call->winagg)
        return Knowledge::top();
    Aggref *plain = makeNode(Aggref);
    plain->aggfnoid = call->winfnoid;
    return aggregated(aggregate_kind(plain), argument(0), has_rows);
}

} // namespace mvrewrite
