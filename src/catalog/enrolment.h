// Which materialized views are enrolled, by the tables that they read.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

struct Enrolment {
    Oid view;
    const bytea *signature; // view_signature() of catalog/signature.h, as of its last refresh
    bool live;
    const Bitmapset *columns; // attribute numbers that it reads of the table; 0 is the whole row
};

// The enrolled views whose definitions name this table or materialized view, directly or through
// plain views. Empty in a database without the extension. It is asked for every table of every
// query: a hash probe once cached, and one index range scan before that. The span stays valid until
// the end of the transaction; enrolling, refreshing or dropping a view renews it, and the first and
// last also invalidate the plans that read the table.
std::span<const Enrolment> views_on(Oid table);

// The OIDs of the tables under which the view is listed.
List *tables_of(Oid view);

struct NamedTable {
    Oid table;
    bool with_children; // not ONLY
    Bitmapset *columns;
};

// Lists the view under these tables and no others, with a new signature. Returns whether anything
// but that changed. The caller holds ExclusiveLock on the view.
bool list_view(Oid view, std::span<const NamedTable> tables, bool live);

} // namespace mvrewrite
