// Watch and OidCache, for the folders that track views.
#pragma once

#include "pg/relation_cache.h"
