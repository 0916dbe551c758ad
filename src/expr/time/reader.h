// What the files that read an expression, from the inside out, have in common.
#pragma once

#include "expr/time/reading.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite::chrono {

using Result = Reading::Result;

// Longer shifts and wider buckets are refused, so that no sum of them overflows.
constexpr Micros longest_shift = 100 * one_year;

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

// Each read_ function returns null unless it knows the expression.
Reading *read_as(Result result, Node *expression);
Reading *read_shift(const Call &call);
Reading *read_arithmetic(Node *expression); // on a Count or a Field
Reading *read_time_from_count(Node *count, Micros unit, Micros zero);
Reading *read_condition(Node *condition);

// Adds a step in the zone that `argument` names, or in the session's if it is null.
bool add_in_zone(Reading &reading, Step step, Node *argument);

// Adds a step whose `amount` is a time that no row has a say in.
bool add_at_time(Reading &reading, Step step, Node *time, bool as_instant);

bool add_shift(Reading &reading, Micros amount);

// A quotient keeps some 16 digits, so in the far future the last microsecond of an hour is rounded
// into the next.
void assume_enough_digits(Reading &reading, Oid type);

// The values of constants of moderate size.
const Interval *interval_constant(const Node *expression);
std::optional<int64> whole_constant(const Node *expression); // of any number type

enum class Operation {
    None,
    Convert,
    Round,
    Floor,
    Truncate,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideWhole,
    Remainder
};

// What a function of numbers does. A cast to an integer rounds.
Operation operation_of(Oid function);

} // namespace mvrewrite::chrono
