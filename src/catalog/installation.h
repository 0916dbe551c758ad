// The extension's own objects in this database. They are found by name, and remembered.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

inline constexpr const char *extension_name = "mvrewrite";

// sql/install/10_storage.sql has their columns.
enum class Store { Sources, States, Changes };
enum class StoreIndex { SourcesByTable, SourcesByView, StatesByView, ChangesByTree };

// The extension's OID, or InvalidOid in a database without it. All else here needs it to exist.
Oid extension_oid();
Oid store_oid(Store store);
Oid store_index_oid(StoreIndex index);
bool is_store(Oid relation);
bool is_store_index(Oid relation);

// Would a new connection find all that tracking needs? It goes by no cache of ours.
bool is_installation_complete();

// One of the extension's functions, or InvalidOid.
Oid extension_function(const char *name, std::initializer_list<Oid> argument_types = {});

} // namespace mvrewrite
