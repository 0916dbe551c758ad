// A few bytes that say what a view holds, stored with its enrolment, so that a query can pass over
// most views without loading their definitions. It may let a useless view through.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// A table's columns, 64 to a word; those beyond share bits with the first.
using ColumnBits = uint64;
inline ColumnBits signature_bit(int column) {
    return column > 0 ? ColumnBits{1} << (column % 64) : 0;
}

// `column = constant` as a hash of each; the column's is 0 for any other condition.
struct Pin {
    uint32 column;
    uint32 value;
};
Pin pin_of(const Query *level, const Node *condition);

// A bytea is aligned to four bytes only.
#pragma pack(push, 4)
struct Signature {
    struct Table {
        Oid relation;
        uint32 padded;       // by an outer join
        ColumnBits outputs;  // outside aggregates, or equal to such a column
        ColumnBits compared; // in its joins, filters and GROUP BY
        ColumnBits read;     // anywhere
    };
    // The first table column in one of the view's.
    struct Origin {
        Oid relation;
        int32 column;
    };

    int32 varlena_header;
    float4 pages;
    float4 rows;
    uint16 table_count;
    uint16 column_count;
    bool needs_grouping; // only a query that groups, or ignores repeats, can use it
    bool nested;         // it has tables below its own level
    std::array<Pin, 2> pins;

    std::span<const Table> tables() const {
        return {reinterpret_cast<const Table *>(this + 1), table_count};
    }
    std::span<const Origin> origins() const {
        return {reinterpret_cast<const Origin *>(tables().data() + table_count), column_count};
    }
};
#pragma pack(pop)

// The view is locked and filled.
bytea *view_signature(Oid view);

inline const Signature &read_signature(const bytea *stored) {
    return *reinterpret_cast<const Signature *>(stored);
}

} // namespace mvrewrite
