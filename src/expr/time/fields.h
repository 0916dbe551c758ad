// The units of date_trunc, the fields of extract and the patterns of to_char, as grains.
#pragma once

#include "expr/time/grain.h"
#include "pg/memory.h"

namespace mvrewrite::chrono {

// The parts of a clock reading from which a bucket can be put together again.
enum class Field {
    Other,
    Date,
    Year,
    Quarter,
    Month,
    DayOfMonth,
    Hour,
    Minute,
    IsoYear,
    Week,
    Weekday,
    IsoWeekday,
    Epoch
};

struct Unit {
    Grain grain; // within which the field is constant
    Field field = Field::Other;
};

std::optional<Grain> truncation_grain(const Const *name);
std::optional<Unit> extracted_unit(const Const *name);

// Where a field stands in what to_char prints for the years 1 to 9999.
struct PrintedField {
    Unit unit;
    int start; // from 1
    int length;
};

struct Pattern {
    Grain grain;
    Vector<PrintedField> fields; // those that have a fixed place and are numbers
};

// Nothing if the pattern prints the zone.
std::optional<Pattern> read_pattern(const Const *pattern);

} // namespace mvrewrite::chrono
