// Keeps tracking in step with DDL. Most DDL needs nothing, since a verdict compares the record with
// the catalogs; this is for what would leave no trace there, and for tidying up.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// From the event triggers, which load the library in a backend that lacks it.
void before_ddl(const Node *statement);
void after_ddl(const Node *statement);

// From the object access hook, just before the object goes.
void before_drop(Oid relation);
void before_extension_drop(Oid extension);

// Only a superuser may switch internal triggers, so an owner's DISABLE TRIGGER ALL would start to
// fail. Returns a statement that passes over ours, or null if this one can stay.
AlterTableStmt *spare_our_triggers(const AlterTableStmt *statement);

} // namespace mvrewrite
