// What reading.cpp and counts.cpp share while they read an expression from the inside out.
#pragma once

#include "expr/time/reading.h"

namespace mvrewrite::chrono {

// A function call or an operator.
struct Call {
    Oid function = InvalidOid;
    List *arguments = NIL;

    explicit Call(const Node *node) {
        if (auto *plain = as<FuncExpr>(node)) {
            function = plain->funcid;
            arguments = plain->args;
        } else if (auto *operation = as<OpExpr>(node)) {
            set_opfuncid(operation);
            function = operation->opfuncid;
            arguments = operation->args;
        }
    }

    Node *operator[](int index) const { return nth(arguments, index); }
};

// Of timestamp(digits).
inline Micros resolution_for(int64 digits) {
    Micros resolution = 1;
    for (; digits < 6; ++digits)
        resolution *= 10;
    return resolution;
}

// Null unless the expression is read as having this result.
Reading *read_as(Reading::Result result, Node *expression);

// Shifts by a century or more are refused, so that no sum of them overflows.
bool add_shift(Reading &reading, Micros amount);

// Arithmetic on a Count or a Field, and the ways from a Count back to a time.
Reading *read_arithmetic(Node *expression);
Reading *read_time_from_count(Node *count, Micros unit, Micros zero);

// A quotient keeps some 16 digits, so in the far future the last microsecond of an hour is rounded
// into the next.
void assume_enough_digits(Reading &reading, Oid type);

// The value of a constant of any number type, if it is a whole number of moderate size.
std::optional<int64> whole_constant(const Node *expression);

// Is the expression a small whole number, made of the day numbers of `reading.raw`? Adds those to
// `reading.amounts`.
bool read_day_count(Reading &reading, Node *expression);

} // namespace mvrewrite::chrono
