// The statement as the planner hook received it, and what every branch must inherit from it.
#pragma once

#include "pg/permissions.h"

namespace mvrewrite {

struct Original {
    Query *query = nullptr; // never changed: the base is planned from a copy
    int cursor_options = 0;
    Permissions permissions;
    List *functions = NIL; // OIDs of all that it calls
    bool has_parameters = false;
    bool locks_rows = false;
    bool has_row_security = false;

    static Original of(Query *query, int cursor_options);
    Original copy() const;

    bool writes() const {
        return query->commandType != CMD_SELECT || query->hasModifyingCTE || locks_rows;
    }
    // May the current user run it? A view must lend nobody a table or a function.
    bool permitted();

private:
    Oid permitted_role_ = InvalidOid;
    uint64 permitted_at_ = 0;
};

} // namespace mvrewrite
