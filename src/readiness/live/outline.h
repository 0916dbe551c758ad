// A view's definition in the one form that repairs are built from. Unlike the matcher's, it owes
// nothing to constraints, which rows that have since been deleted need not have met.
#pragma once

#include "block/reason.h"
#include "expr/stability.h"
#include "knowledge/facts.h"
#include "pg/relation_cache.h"

namespace mvrewrite {

struct JoinedTable {
    int index; // in the query's range table
    Oid table;
    bool optional = false; // the right side of a LEFT JOIN
    List *on = NIL;        // that join's conditions
};

struct Outline {
    MemoryContext context;
    Watch watch;

    // In normal form, subqueries pulled up, DISTINCT turned into GROUP BY, and without ORDER BY.
    Query *query = nullptr;
    Oid owner = InvalidOid;
    SettingSet settings = 0;
    List *relations = NIL;                       // OIDs of the tables that it reads, at any level
    List *functions = NIL;                       // OIDs of those that are not built in
    FlatSet<std::pair<Oid, AttrNumber>> columns; // those that it reads, each with its table

    // Unless the view only joins, filters, groups and projects, its rows are not independent of
    // each other, and no part of it can be computed alone.
    Reason not_separable;

    Reason not_live;
    // If it can be live: FROM is the required tables, then a LEFT JOIN to each optional one in
    // turn, and these conditions hold in the result.
    Vector<JoinedTable> tables;
    List *conditions = NIL;
    // Some condition might raise an error for rows that were never in the tables together.
    bool fragile_joins = false;

    // The view's columns count from 1; 0 is none.
    int width() const { return count_nonjunk_tlist_entries(query->targetList); }
    Node *definition(int column) const {
        return as_node(nth<TargetEntry>(query->targetList, column - 1)->expr);
    }
    int find_column(FunctionRef<bool(const Node *definition)> test) const;
    // One that equals count(argument) FILTER (WHERE filter); either may be null.
    int count_column(const Node *argument, const Expr *filter, const Facts &known) const;
    bool is_group_key(const Node *expression) const;
    // What the view reads of the table, directly: a repair does not go through plain views.
    bool owner_may_read(Oid table) const;

    // Of the rows that its joins yield.
    Facts facts(bool with_constraints) const;
};

// Cached, and valid until the end of the transaction.
const Outline &outline_of(Oid view);

// Is the type ordered by a default btree operator class?
bool is_sortable(const Node *expression);

} // namespace mvrewrite
