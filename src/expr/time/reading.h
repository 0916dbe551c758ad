// Reads an expression as steps that are applied to one date, timestamp or timestamptz.
#pragma once

#include "expr/comparison.h"
#include "expr/time/fields.h"
#include "expr/time/zone.h"

namespace mvrewrite::chrono {

// How a number stands for a time: it counts units from `zero`.
struct Count {
    Micros unit = one_second;
    Micros zero = unix_epoch;
    bool whole = false;
    int roundings = 0; // operations since it was exact that may have cost its last digit
};

struct Reading {
    // What the expression makes of the time that the chain ends in.
    enum class Result { Time, Count, Field, Text, Condition };

    Node *raw = nullptr;
    Chain chain = {};
    List *inputs = NIL;  // expressions without columns, for Step::zone_input and time_input
    List *amounts = NIL; // fields of `raw` that must be constant too, for Action::ShiftSomeDays

    // Unlike the steps, the expression does not keep infinity, -infinity and NULL apart.
    bool loses_infinity = false;

    Result result = Result::Time;
    Count count = {};
    Field field = Field::Other; // the last step rounds down to its grain
    Const *pattern = nullptr;   // likewise

    bool needs_range() const { return loses_infinity || result == Result::Count; }
};

// Null if the expression is neither a time nor a known function of one.
Reading *read_time(Node *expression);

// A comparison of something in the rows with a value that is the same for all of them.
struct Bound {
    Node *subject;
    int strategy;
    Node *value;
};
std::optional<Bound> as_bound(const Node *condition);

// The distance between neighbouring values: a day for dates, a second for timestamp(0).
Micros resolution_of(const Node *time);

// The chain with zones and times filled in. `inputs` holds a Const for each of Reading::inputs.
// Nothing if one is NULL, infinite, or no zone.
std::optional<Chain> filled_in(const Chain &chain, const Zone &session, const List *inputs);

} // namespace mvrewrite::chrono

namespace mvrewrite {

// The time behind a view's column that can be trusted only for a known range of times, or null.
// to_char prints 44 BC like AD 44, and infinity like NULL. That range is stored under the column's
// negated number.
Node *time_behind(const Node *view_output);

} // namespace mvrewrite
