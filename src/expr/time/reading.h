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

    Result result = Result::Time;
    Count count = {};
    Field field = Field::Other; // the last step rounds down to its grain
    Const *pattern = nullptr;   // likewise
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

// If a view's column stands for a time as a number or as text, the time. What such a column says
// can be trusted only for a known range of times: to_char prints 44 BC like AD 44.
Node *time_behind(const Node *view_output);

} // namespace mvrewrite
