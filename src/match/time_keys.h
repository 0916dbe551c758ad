// The columns of a view that tell which bucket of a time its rows came from.
#pragma once

#include "expr/time/boundary.h"
#include "match/time_buckets.h"

namespace mvrewrite::chrono {

struct TimeKey {
    Node *raw;
    Chain chain; // as read; a session zone in it is the refresh's
    Form form;
    // `value` is a time, and `value` plus `offset` is what the form describes.
    Node *value;
    Micros offset = 0;
    Var *column = nullptr; // unless it is put together from fields
    Count count = {};      // if the column is a number
    // The view's column whose stored range bounds the times, or 0.
    AttrNumber range_column = 0;

    // Some time in the bucket, of the type of `raw`.
    Node *representative() const;

    Ruler ruler() const;

    // Is the bucket on the inner side of the boundary next to this bound?
    Node *inside(Node *bound, int strategy) const;
};

// Finest first. `zone` is the TimeZone under which the definitions were computed.
std::span<const TimeKey> find_time_keys(std::span<const KeyColumn> columns, const Zone &zone);

// Stands for the data's range when a plan is made. It only picks a form; guards decide.
std::array<Span, 2> recent_times();

} // namespace mvrewrite::chrono
