// CREATE MATERIALIZED VIEW and REFRESH MATERIALIZED VIEW, with the protocol around them. `run`
// carries out the command itself.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

void create_tracked(const CreateTableAsStmt *statement, FunctionRef<void()> run);
void refresh_tracked(const RefreshMatViewStmt *statement, FunctionRef<void()> run);

// Runs REFRESH on a view that the caller has locked, enrolling it if asked to.
void refresh_fully(Oid view, bool enrol);

// From the event trigger after any REFRESH, which also fires where the command began before the
// library was loaded.
void after_refresh(const RefreshMatViewStmt *statement);

} // namespace mvrewrite
