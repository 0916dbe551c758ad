// Everything that a view's rows are computed from, and whether it can be tracked at all.
#pragma once

#include "block/reason.h"
#include "catalog/enrolment.h"
#include "expr/stability.h"
#include "pg/watch.h"

namespace mvrewrite {

struct ViewInputs {
    Reason refusal; // why the view cannot be enrolled
    Oid owner = InvalidOid;
    Vector<NamedTable> tables;
    List *plain_views = NIL; // OIDs
    SettingSet settings = 0;
    uint64 code = 0;       // see code_hash.h and event_triggers.h
    uint64 definition = 0; // that, and the plain views
};

// Takes no lock, and tells the watch what it read.
ViewInputs inputs_of_view(Oid view, Watch &watch);

// For a view that the current user is about to create; `plain_views` stays empty.
ViewInputs inputs_of_query(const Query *analyzed);

// Would policies hide rows from a refresh?
bool is_under_row_security(const ViewInputs &inputs);

} // namespace mvrewrite
