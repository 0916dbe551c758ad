// The server's functions for printing EXPLAIN's properties, whose header was split in 18.
#pragma once

#include "pg/server.h"

extern "C" {
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif
}
