// The first half of a match: with the view's tables paired to the query's, do its joins give the
// rows that the query needs, and where in the query's joins does it go?
#pragma once

#include "expr/same.h"
#include "match/match.h"
#include "match/rows.h"

namespace mvrewrite {

// A view's column, read by `value`.
struct ViewColumn {
    Node *definition;
    Node *value;
};

// Everything is numbered as in the query. After the query's entries comes the source, and then the
// view's tables that have no partner.
struct Alignment {
    const MatchRequest &request;
    List *range_table = NIL;
    int source = 0;
    Bitmapset *mapped = nullptr; // the query's tables that the view replaces

    // The view.
    Nest *view_joins = nullptr; // narrowed to the query's join types, without the other tables
    const Nest *stored_joins = nullptr; // as it was filled
    List *view_keys = NIL;
    Node *view_having = nullptr;
    SmallVector<ViewColumn, 16> columns{};
    bool has_repeats = false; // its other tables repeat rows, so its counts and sums are of no use
    List *witnesses = NIL;    // conditions over the view's columns that leave out padded rows

    // The query.
    Nest *joins = nullptr;       // with the source in the place of the mapped tables
    const Nest *whole = nullptr; // with the mapped tables
    Nest *home = nullptr;        // the nest of `joins` that holds the source
    Nest *replaced = nullptr;    // the mapped tables' own joins, without the conditions of `home`
    Rows rows{};                 // the rows of `home` that reach the result

    List *guards = NIL;
    Techniques techniques{};

    bool is_padded() const { return home != joins; }
    bool reads_mapped(const void *tree) const;
    const char *table_name(int table) const; // quoted
    // The tables that the rewritten query still reads.
    Bitmapset *other_tables() const { return bms_del_member(all_tables(joins), source); }
};

// Would the query give the same answer if some of its joined rows came twice?
bool ignores_repeats(const MatchRequest &request);

// False, with the reason and the tables to blame, if the joins do not fit.
bool align(Alignment &alignment, const Pairing &pairing, Mismatch &mismatch, Bitmapset *&blamed);

} // namespace mvrewrite
