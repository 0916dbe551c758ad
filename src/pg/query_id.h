// The server's query ids, whose header moved in 16.
#pragma once

#include "pg/server.h"

extern "C" {
#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif
}
