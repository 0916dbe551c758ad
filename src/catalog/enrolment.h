// Which materialized views are enrolled, by the tables that they read.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

struct Enrolment {
    Oid view;
    const bytea *signature; // view_signature() of catalog/signature.h, as of its last refresh
};

// The enrolled views whose definitions name this table or materialized view, directly or through
// plain views. Empty in a database without the extension. It is asked for every table of every
// query: a hash probe once cached, and one index range scan before that. The span stays valid until
// the end of the transaction; enrolling, refreshing or dropping a view renews it, and the first and
// last also invalidate the plans that read the table.
std::span<const Enrolment> views_on(Oid table);

} // namespace mvrewrite
