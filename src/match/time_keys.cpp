#include "match/time_keys.h"

#include "expr/time/arithmetic.h"
#include "expr/time/follow.h"

extern "C" {
#include "access/xact.h"
}

namespace mvrewrite::chrono {
namespace {

// A field of the time that `prefix` leads to.
struct Part {
    Node *raw;
    Chain prefix;
    Field field;
    Node *value;
    AttrNumber range_column;
};

Chain without_last(Chain chain) {
    chain.items.at(--chain.length) = {};
    return chain;
}

void assume_years(Chain &chain, int from, int until) {
    chain.add({.action = Action::AssumeFrom, .amount = month_start(int64{12} * (from - 2000))});
    chain.add({.action = Action::AssumeUntil, .amount = month_start(int64{12} * (until - 2000))});
}

Node *as_integer(Node *number) {
    return cast_to(INT4OID, number);
}

// The 25th, since the first date there is falls on the 24th of November.
Node *day_in_month(Node *year, Node *month, Node *day = nullptr) {
    return call(F_MAKE_DATE, list_of(as_integer(year), as_integer(month),
                                     day != nullptr ? as_integer(day) : int4_const(25)));
}

// Counted back from the 28th of December, which is always in the last week.
Node *monday_of(Node *iso_year, Node *week) {
    Node *last = day_in_month(iso_year, int4_const(12), int4_const(28));
    auto field = [&](const char *name) {
        return as_integer(call(F_EXTRACT_TEXT_DATE, list_of(text_const(name), last)));
    };
    Node *weeks = infix(field("week"), "-", as_integer(week));
    return infix(
        last, "-",
        infix(infix(infix(weeks, "*", int4_const(7)), "+", field("isodow")), "-", int4_const(1)));
}

// The year of an infinite time is infinite.
Node *unless_infinite(Node *year, Node *date) {
    if (is_integer(exprType(year)))
        return date;
    auto year_is = [&](double value) {
        return infix(cast_to(FLOAT8OID, year), "=", float8_const(value));
    };
    return case_when(year_is(HUGE_VAL), time_const(plus_infinity, DATEOID),
                     case_when(year_is(-HUGE_VAL), time_const(minus_infinity, DATEOID), date));
}

class KeyFinder {
public:
    explicit KeyFinder(const Zone &zone) : zone_(zone) {}

    void add_column(const KeyColumn &key) {
        Reading *reading = read_time(key.definition);
        if (reading == nullptr || reading->chain.length == 0 || reading->raw == key.definition ||
            reading->inputs != NIL || reading->amounts != NIL ||
            settings_read_by(reading->raw) != 0)
            return;
        switch (reading->result) {
        case Reading::Result::Time:
            add_time(*reading, key.column);
            break;
        case Reading::Result::Count:
            add_count(*reading, key.column);
            break;
        case Reading::Result::Field:
            if (!reading->loses_infinity)
                parts_.push_back({reading->raw, without_last(reading->chain), reading->field,
                                  as_node(key.column), 0});
            break;
        case Reading::Result::Text:
            add_text(*reading, key.column);
            break;
        case Reading::Result::Condition:
            break;
        }
    }

    std::span<const TimeKey> finish() {
        for (const Part &part : parts_)
            put_together(part);
        return {keys_->data(), keys_->size()};
    }

private:
    void add_key(TimeKey key) {
        std::optional<Chain> chain = filled_in(key.chain, zone_, NIL);
        if (!chain)
            return;
        key.form = follow(*chain, recent_times()[0]);
        if (!key.form.is_reversible() || key.form.cells.grain == Grain{})
            return;
        auto width = [](const TimeKey &of) { return of.form.cells.grain.shortest(); };
        keys_->insert(std::ranges::upper_bound(*keys_, width(key), {}, width), key);
    }

    void add_time(Reading &reading, Var *column) {
        if (reading.loses_infinity)
            assume_years(reading.chain, 1, 10'000);
        add_key(
            {reading.raw, reading.chain, range_column(reading, column), as_node(column), column});

        // A day may be continued by an hour.
        Chain chain = reading.chain;
        Node *day = as_node(column);
        if (const Step &last = chain.steps().back(); last.action == Action::ToInstant) {
            day = retyped(DATEOID, clock_at(last.in_session_zone != 0 ? zone_ : last.zone, day));
            chain = without_last(chain);
        }
        if (chain.ends_in({.action = Action::Floor, .grain = days_grain}))
            parts_.push_back({reading.raw, without_last(chain), Field::Date, day,
                              range_column(reading, column)});
    }

    void add_count(Reading &reading, Var *column) {
        const Count &count = reading.count;
        if (count.roundings > 1 || (count.roundings == 1 && count.unit != one_second) ||
            (count.unit % one_second != 0 && one_second % count.unit != 0))
            return;
        Node *seconds = cast_to(FLOAT8OID, as_node(column));
        auto ratio = [](Micros large, Micros small) {
            return float8_const(static_cast<double>(large) / static_cast<double>(small));
        };
        if (count.unit != one_second)
            seconds = count.unit > one_second ? infix(seconds, "*", ratio(count.unit, one_second))
                                              : infix(seconds, "/", ratio(one_second, count.unit));
        // Whole seconds of these years come through double precision unchanged.
        assume_years(reading.chain, 1, 10'000);
        reading.chain.add({.action = Action::Round,
                           .grain = Grain::every(std::max(count.unit, one_second), count.zero)});
        add_key({reading.raw, reading.chain, range_column(reading, column),
                 call(F_TO_TIMESTAMP_FLOAT8, list_of(seconds)), column, count});
    }

    void add_text(const Reading &reading, Var *column) {
        Chain prefix = without_last(reading.chain);
        assume_years(prefix, 1, 10'000);
        Pattern pattern = read_pattern(reading.pattern).value_or(Pattern{});
        for (const PrintedField &field : pattern.fields) {
            Node *digits =
                call(F_SUBSTR_TEXT_INT4_INT4,
                     list_of(as_node(column), int4_const(field.start), int4_const(field.length)));
            parts_.push_back({reading.raw, prefix, field.unit.field, as_integer(digits),
                              range_column(reading, column)});
        }
    }

    // From a year or a date down, for as long as there is a next finer field.
    void put_together(const Part &head) {
        auto find = [&](Field field) -> Node * {
            auto found = std::ranges::find_if(parts_, [&](const Part &part) {
                return part.field == field && part.prefix == head.prefix &&
                       equal(part.raw, head.raw);
            });
            return found != parts_.end() ? found->value : nullptr;
        };
        auto [grain, time] = date_of(head, find);
        if (time == nullptr || (head.field == Field::Date && find(Field::Hour) == nullptr))
            return;
        for (auto [field, length, within] : {std::tuple(Field::Hour, one_hour, one_day),
                                             std::tuple(Field::Minute, one_minute, one_hour)}) {
            if (Node *number = grain == Grain::every(within) ? find(field) : nullptr) {
                Node *count = coalesce(cast_to(FLOAT8OID, number), float8_const(0));
                time = infix(time, "+", infix(count, "*", interval_const(length)));
                grain = Grain::every(length);
            }
        }
        Chain chain = head.prefix;
        chain.add({.action = Action::Floor, .grain = grain});
        add_key({head.raw, chain, head.range_column, time});
    }

    static std::pair<Grain, Node *> date_of(const Part &head, FunctionRef<Node *(Field)> find) {
        Node *year = head.value;
        auto finite = [&](const Grain &grain, Node *date) {
            return std::pair(grain, unless_infinite(year, date));
        };
        if (head.field == Field::Date)
            return {days_grain, head.value};
        if (Node *week = head.field == Field::IsoYear ? find(Field::Week) : nullptr)
            return finite(weeks_grain, monday_of(year, week));
        if (head.field != Field::Year)
            return {};
        if (Node *month = find(Field::Month)) {
            Node *day = find(Field::DayOfMonth);
            return finite(day != nullptr ? days_grain : Grain::monthly(1),
                          day_in_month(year, month, day));
        }
        if (Node *quarter = find(Field::Quarter))
            return finite(Grain::monthly(3),
                          day_in_month(year, infix(as_integer(quarter), "*", int4_const(3))));
        return finite(years_grain, day_in_month(year, int4_const(12)));
    }

    Zone zone_;
    Vector<Part> parts_;
    Vector<TimeKey> *keys_ = make<Vector<TimeKey>>();
};

} // namespace

Node *TimeKey::representative() const {
    const Cells &cells = form.cells;
    Node *time = value;
    Micros shift = count.zero - unix_epoch - form.outer;
    auto settled = [&] { return moved(time, std::exchange(shift, 0)); };

    if (!form.is_instant_in_cell()) {
        if (form.as_instant)
            time = clock_at({form.converted_by}, settled());
        shift -= form.after;
        if (form.months != 0)
            time = infix(retyped(TIMESTAMPOID, settled()), "-",
                         interval_const(0, static_cast<int>(form.months)));
        shift -= form.before;
        if (cells.rules != nullptr)
            time = instant_at({cells.rules}, settled());
    }
    return retyped(exprType(raw), moved(time, shift - cells.lead));
}

Ruler TimeKey::ruler() const {
    return {form.cells, resolution_of(raw), exprType(raw) == TIMESTAMPTZOID};
}

Node *TimeKey::inside(Node *bound, int strategy) const {
    Ruler scale = ruler();
    Node *subject = as_node(column);
    if (column != nullptr && form.is_instant_in_cell()) {
        scale.plus = form.cells.lead + form.outer;
    } else if (column != nullptr && !form.is_instant() && !form.blurred && form.months == 0) {
        scale.on_clock = true;
        scale.plus = form.before;
    } else {
        subject = representative();
    }

    Oid type = exprType(subject);
    if (!is_time_type(type)) {
        scale.plus -= count.zero;
        scale.unit = count.unit;
    }
    Node *boundary =
        boundary_expression(scale, bound, strategy, is_time_type(type) ? type : INT8OID);
    return comparison(strategy > BTEqualStrategyNumber ? BTGreaterEqualStrategyNumber
                                                       : BTLessStrategyNumber,
                      subject, is_integer(type) ? boundary : cast_to(type, boundary));
}

std::span<const TimeKey> find_time_keys(std::span<const KeyColumn> columns, const Zone &zone) {
    KeyFinder finder(zone);
    for (const KeyColumn &column : columns)
        if (!is<Var>(column.definition))
            finder.add_column(column);
    return finder.finish();
}

AttrNumber range_column(const Reading &definition, const Var *column) {
    int number = is_time_type(column->vartype) ? column->varattno : 0;
    return static_cast<AttrNumber>(definition.needs_range() ? -column->varattno : number);
}

std::array<Span, 2> recent_times() {
    Micros now = GetCurrentTransactionStartTimestamp();
    return {Span{now, now}, Span{now - one_year / 2, now - one_year / 2}};
}

} // namespace mvrewrite::chrono
