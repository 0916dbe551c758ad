// Everything that a plugin of mvrewrite can use. Standard headers go before this one.
#pragma once

#include "mvrewrite/cost.h"
#include "mvrewrite/phases.h"
#include "mvrewrite/readiness.h"

// Starts the definition of the library's _PG_init, and exports it and the magic block with C
// linkage, whatever the compiler's default visibility.
#define MVREWRITE_PLUGIN()                                                                         \
    _Pragma("GCC visibility push(default)") extern "C" {                                           \
        PG_MODULE_MAGIC;                                                                           \
        void _PG_init();                                                                           \
    }                                                                                              \
    _Pragma("GCC visibility pop") void _PG_init()
