// The range of the times in a view, as its refresh records it.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

// The least and greatest finite value that a date, timestamp or timestamptz column of the view
// holds, in microseconds as a Timestamp. low > high when there is none.
struct TimeRange {
    Timestamp low;
    Timestamp high;
};

constexpr TimeRange unknown_range{DT_NOBEGIN, DT_NOEND};

// A negative column stands for the times behind that column, infinite ones too; see time_behind().
struct ColumnRange {
    AttrNumber column;
    TimeRange range;
};

inline TimeRange range_in(std::span<const ColumnRange> ranges, AttrNumber column) {
    auto found = std::ranges::find(ranges, column, &ColumnRange::column);
    return found != ranges.end() ? found->range : unknown_range;
}

} // namespace mvrewrite
