// Text search configurations and dictionaries, as parts of a view's definition. The functions that
// read them are IMMUTABLE, although both can be altered.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Is it a built-in function that reads a configuration or a dictionary?
bool reads_text_search_catalogs(Oid function);

// The configuration that the node names, if it is such a constant; otherwise InvalidOid.
Oid named_search_configuration(const Node *node);

// Of its mappings and their dictionaries.
uint64 search_configuration_hash(Oid configuration);

// Of all configurations and dictionaries, with their names, for when any of them might be read.
uint64 text_search_hash();

} // namespace mvrewrite
