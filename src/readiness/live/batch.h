// The format in which changed rows are logged.
//
// A batch is the number of its columns and their attribute numbers, then its rows. A row is one
// byte, 1 if it was deleted, and its values. A value is a length and that many bytes: detoasted and
// without a header, so that the same value always has the same bytes. Nothing is aligned.
#pragma once

#include "pg/memory.h"

extern "C" {
#include "access/tupdesc.h"
#include "lib/stringinfo.h"
}

namespace mvrewrite {

using Bytes = std::string_view;

// A row with a larger value is not logged.
constexpr Size largest_logged_value = 1024 * 1024;

void start_batch(StringInfo batch, std::span<const AttrNumber> columns);
// False if the value is too large.
bool append_value(StringInfo batch, Form_pg_attribute type, Datum value, bool is_null);

// Removes the first value from `values`, and returns it still encoded.
Bytes take_value(Bytes &values);
// What is passed by reference is allocated.
Datum decode_value(Bytes value, Form_pg_attribute type, bool *is_null);

class BatchReader {
public:
    explicit BatchReader(Bytes batch);

    Bytes header() const {
        return {columns_.data() - sizeof(AttrNumber), columns_.data() + columns_.size()};
    }
    int width() const { return static_cast<int>(columns_.size() / sizeof(AttrNumber)); }
    // Where among a row's values this column is; -1 if the batch lacks it.
    int position_of(AttrNumber column) const;

    bool at_end() const { return rows_.empty(); }
    // Fills `values` with the next row, and returns whether it was deleted.
    bool read_row(std::span<Bytes> values);

private:
    Bytes columns_;
    Bytes rows_;
};

} // namespace mvrewrite
