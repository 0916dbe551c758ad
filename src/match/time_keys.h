// The columns of a view that tell which bucket of a time its rows came from.
#pragma once

#include "expr/time/boundary.h"
#include "match/time_buckets.h"

namespace mvrewrite::chrono {

struct TimeKey {
    Node *raw;
    Chain chain; // as read; a session zone in it is the refresh's
    AttrNumber range_column;
    Node *value;           // what the chain ends in, as a time, from the view's columns
    Var *column = nullptr; // unless it is put together from fields
    Count count = {};      // of a column that is a number; `value` then counts from 1970
    Form form = {};

    // Some time in the bucket, of the type of `raw`.
    Node *representative() const;

    Ruler ruler() const;

    // Is the bucket on the inner side of the boundary next to this bound?
    Node *inside(Node *bound, int strategy) const;
};

// Finest first. `zone` is the TimeZone under which the definitions were computed.
std::span<const TimeKey> find_time_keys(std::span<const KeyColumn> columns, const Zone &zone);

// Under which number the range of a key's times is stored; 0 if it is not.
AttrNumber range_column(const Reading &definition, const Var *column);

// Stands for the data's range where that is not known. It only picks a form; guards decide.
std::array<Span, 2> recent_times();

} // namespace mvrewrite::chrono
