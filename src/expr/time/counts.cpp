// Times as numbers: floor(extract(epoch FROM t) / 3600) * 3600 and its relatives.
#include "expr/time/reader.h"

namespace mvrewrite::chrono {
namespace {

void assume_near(Reading &reading, Micros time, Micros distance) {
    reading.chain.add(
        {.action = Action::AssumeFrom, .amount = std::max(time - distance, earliest_time)});
    reading.chain.add({.action = Action::AssumeUntil, .amount = time + distance});
}

void round_down(Reading &reading, Oid type, bool towards_zero) {
    Count &count = reading.count;
    assume_enough_digits(reading, type);
    if (towards_zero && !count.whole)
        reading.chain.add({.action = Action::AssumeFrom, .amount = count.zero});
    reading.chain.add({.action = Action::Floor, .grain = Grain::every(count.unit, count.zero)});
    count.whole = true;
}

bool divide(Count &count, int64 divisor) {
    if (divisor <= 0 || divisor > longest_shift / count.unit)
        return false;
    count.unit *= divisor;
    count.whole = false;
    return true;
}

bool apply(Reading &reading, Operation operation, int64 operand, Oid type) {
    Count &count = reading.count;
    bool is_exact = count.whole || (count.roundings == 0 && type != FLOAT8OID);
    switch (operation) {
    case Operation::Add:
    case Operation::Subtract:
        if (std::abs(operand) > longest_shift / count.unit ||
            (!is_exact && count.unit != one_second))
            return false;
        count.zero += (operation == Operation::Add ? -operand : operand) * count.unit;
        count.roundings += is_exact ? 0 : 1;
        return std::abs(count.zero - unix_epoch) < longest_shift;
    case Operation::Multiply:
        // Milliseconds are the finest unit that always fits the 15 digits of double precision.
        if (!is_exact || operand <= 0 || count.unit % operand != 0 || count.unit / operand < 1000)
            return false;
        count.unit /= operand;
        if (count.unit < one_second)
            assume_near(reading, count.zero, 15'000 * one_year);
        return true;
    case Operation::Divide:
        ++count.roundings;
        return divide(count, operand);
    case Operation::DivideWhole:
        if (!divide(count, operand))
            return false;
        round_down(reading, type, true);
        return true;
    default:
        return false;
    }
}

// A field is a whole number, which casts and roundings leave as it is.
Reading *read_unary(Operation operation, Node *number, Oid type) {
    Reading *reading = read_time(number);
    if (reading == nullptr || reading->result != Result::Count)
        return reading != nullptr && reading->result == Result::Field ? reading : nullptr;

    Count &count = reading->count;
    if (operation == Operation::Floor || operation == Operation::Truncate) {
        round_down(*reading, type, operation == Operation::Truncate);
    } else if (operation == Operation::Round && !count.whole) {
        // extract(epoch FROM t)::bigint takes 11:59:59.6 to the next hour.
        assume_enough_digits(*reading, exprType(number));
        reading->chain.add(
            {.action = Action::Round, .grain = Grain::every(count.unit, count.zero)});
        count.whole = true;
    } else if (type == FLOAT8OID && !count.whole) {
        ++count.roundings;
    }
    return reading;
}

// n - n % 3600
Reading *read_without_remainder(Node *number, const Call &remainder) {
    std::optional<int64> divisor = whole_constant(remainder[1]);
    Reading *reading =
        divisor && equal(number, remainder[0]) ? read_as(Result::Count, number) : nullptr;
    Oid type = exprType(number);
    bool fits = reading != nullptr && apply(*reading, Operation::DivideWhole, *divisor, type) &&
                apply(*reading, Operation::Multiply, *divisor, type);
    if (fits)
        reading->loses_infinity = true; // it makes NaN
    return fits ? reading : nullptr;
}

} // namespace

Operation operation_of(Oid function) {
    switch (function) {
    case F_NUMERIC_INT2:
    case F_NUMERIC_INT4:
    case F_NUMERIC_INT8:
    case F_FLOAT8_INT2:
    case F_FLOAT8_INT4:
    case F_FLOAT8_INT8:
    case F_FLOAT8_NUMERIC:
    case F_INT8_INT4:
    case F_INT8_INT2:
    case F_INT4_INT8:
    case F_INT4_INT2:
    case F_INT2_INT4:
        return Operation::Convert;
    case F_INT2_NUMERIC:
    case F_INT4_NUMERIC:
    case F_INT8_NUMERIC:
    case F_INT2_FLOAT8:
    case F_INT4_FLOAT8:
    case F_INT8_FLOAT8:
    case F_ROUND_NUMERIC:
    case F_ROUND_FLOAT8:
        return Operation::Round;
    case F_FLOOR_NUMERIC:
    case F_FLOOR_FLOAT8:
        return Operation::Floor;
    case F_TRUNC_NUMERIC:
    case F_TRUNC_FLOAT8:
        return Operation::Truncate;
    case F_NUMERIC_UMINUS:
    case F_FLOAT8UM:
    case F_INT4UM:
        return Operation::Negate;
    case F_NUMERIC_ADD:
    case F_FLOAT8PL:
    case F_INT4PL:
    case F_INT8PL:
    case F_INT84PL:
    case F_INT48PL:
        return Operation::Add;
    case F_NUMERIC_SUB:
    case F_FLOAT8MI:
    case F_INT4MI:
    case F_INT8MI:
    case F_INT84MI:
    case F_INT48MI:
        return Operation::Subtract;
    case F_NUMERIC_MUL:
    case F_FLOAT8MUL:
    case F_INT4MUL:
    case F_INT8MUL:
    case F_INT84MUL:
    case F_INT48MUL:
        return Operation::Multiply;
    case F_NUMERIC_DIV:
    case F_FLOAT8DIV:
        return Operation::Divide;
    case F_DIV:
    case F_INT4DIV:
    case F_INT8DIV:
    case F_INT84DIV:
    case F_INT48DIV:
        return Operation::DivideWhole;
    case F_NUMERIC_MOD:
    case F_MOD_NUMERIC_NUMERIC:
    case F_INT4MOD:
    case F_INT8MOD:
    case F_MOD_INT4_INT4:
    case F_MOD_INT8_INT8:
        return Operation::Remainder;
    default:
        return Operation::None;
    }
}

void assume_enough_digits(Reading &reading, Oid type) {
    Count &count = reading.count;
    if (int roundings = std::exchange(count.roundings, 0); roundings > 0) {
        Micros safe = (type == NUMERICOID ? 570 : 285) * one_year / roundings;
        assume_near(reading, unix_epoch, safe - std::abs(count.zero - unix_epoch));
    }
}

Reading *read_arithmetic(Node *expression) {
    Call call(expression);
    Operation operation = operation_of(call.function);
    if (operation == Operation::None)
        return nullptr;

    Oid type = exprType(expression);
    if (list_length(call.arguments) == 1)
        return operation != Operation::Negate ? read_unary(operation, call[0], type) : nullptr;
    if (Call right(call[1]);
        operation == Operation::Subtract && operation_of(right.function) == Operation::Remainder)
        return read_without_remainder(call[0], right);
    int side =
        is<Const>(call[0]) && (operation == Operation::Add || operation == Operation::Multiply) ? 1
                                                                                                : 0;
    std::optional<int64> operand = whole_constant(call[1 - side]);
    Reading *reading = operand ? read_as(Result::Count, call[side]) : nullptr;
    return reading != nullptr && apply(*reading, operation, *operand, type) ? reading : nullptr;
}

Reading *read_time_from_count(Node *count, Micros unit, Micros zero) {
    Reading *reading = read_as(Result::Count, count);
    if (reading == nullptr || reading->count.unit != unit || reading->count.roundings > 0 ||
        zero < earliest_time || zero > latest_time ||
        !add_shift(*reading, zero - reading->count.zero))
        return nullptr;
    // The server multiplies in double precision.
    assume_near(*reading, unix_epoch, (unit % one_second == 0 ? 15'000 : 285) * one_year);
    reading->result = Result::Time;
    return reading;
}

} // namespace mvrewrite::chrono
