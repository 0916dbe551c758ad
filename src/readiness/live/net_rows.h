// A table's logged rows that a view has not absorbed. A row that was inserted and deleted again is
// left out, so every inserted row is in the table, and every deleted one was at the last refresh.
#pragma once

#include "readiness/live/batch.h"

namespace mvrewrite {

struct NetRow {
    const char *data; // the values of the wanted columns, as in a batch
    uint32 size;
    bool deleted;

    Bytes values() const { return {data, size}; }
};

struct NetRequest {
    Oid view;
    Oid table;
    bool inherits; // also the rows of its descendants
    std::span<const AttrNumber> columns;
    int expected_rows;
};

Vector<NetRow> net_rows(const NetRequest &request, Snapshot snapshot);

} // namespace mvrewrite
