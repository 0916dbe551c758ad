// Two blocks in, a Match or a Mismatch out. Reads no table and knows no snapshot.
//
// One substitution serves nearly every shape: some of the query's tables are replaced by a source
// with the view's columns, each of whose rows stands for count(*) of theirs. Whatever stands
// outside an aggregate must be computable from the view's grouping columns, and the query
// aggregates again unless its groups are provably the view's.
//
//   view   SELECT store, day, sum(qty) AS q FROM sale WHERE qty > 0 GROUP BY store, day
//   query  SELECT t.city, sum(qty) FROM sale JOIN shop t ON t.id = store WHERE qty > 0 GROUP BY 1
//   match  SELECT t.city, sum(q)::bigint FROM view JOIN shop t ON t.id = store GROUP BY 1
#pragma once

#include "catalog/definition.h"
#include "expr/time/range.h"
#include "match/mismatch.h"
#include "match/technique.h"

namespace mvrewrite {

// Rows that the view lacks, to be read from the query's own tables.
struct Remainder {
    const Nest *joins;
    List *keys; // to group them by
};

struct Match {
    const Query *level; // the query, or another spelling of it
    const Definition *view;
    int source; // the range table index by which the trees below read the view's columns

    // The clauses of the query, rewritten.
    Nest *joins = nullptr;
    List *view_filter = NIL; // conditions for the view's rows that a remainder has applied already
    List *range_table = NIL; // the query's, with lateral references rewritten
    List *outputs = NIL;
    Node *having = nullptr;
    List *extra_keys = NIL; // to add to GROUP BY; they split no group
    bool keeps_grouping = true;
    bool is_whole_query = false; // only ORDER BY and LIMIT are left to do
    Node *offset = nullptr;

    List *remainders = NIL;
    List *definitions = NIL; // of the view's columns, over the query's tables

    Bitmapset *replaced = nullptr; // the tables that are no longer read in full
    List *guards = NIL;
    Techniques techniques{};

    // Everything in the rewritten clauses that can read the source.
    List *expressions() const;
};

struct MatchRequest {
    Block query;
    const Definition &view;
    bool repeats_matter;         // false under EXISTS, IN and UNION
    SettingSet changed_settings; // those of the view that are not as at its last refresh
    const char *changed_name;    // the first of them
    const char *view_zone;
    std::span<const ColumnRange> time_ranges = {}; // as of the last refresh
};

// A column of the view, as the rewritten query reads it.
inline Node *source_column(const Definition &view, int number, int source) {
    const Var *stored = nth<Var>(view.columns, number - 1);
    return as_node(makeVar(source, stored->varattno, stored->vartype, stored->vartypmod,
                           stored->varcollid, 0));
}

// On failure it returns null, and `nearest` is the nearest miss among the ways that it tried.
Match *match_view(const MatchRequest &request, Mismatch &nearest);

} // namespace mvrewrite
