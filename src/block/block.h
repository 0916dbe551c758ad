// One level of a query or of a view's definition, as the matcher sees it. Expressions stay the
// server's own trees.
#pragma once

#include "block/nest.h"

namespace mvrewrite {

// Beyond these the search for a mapping is not worth starting.
constexpr int max_block_tables = 64;
constexpr int max_block_conditions = 1000;

struct Block {
    const Query *query;
    // Null if the level can only be compared as a whole; `obstacle` then says what it has.
    const Nest *joins = nullptr;
    const char *obstacle = nullptr;
    Bitmapset *tables = nullptr;
    bool grouped = false;
    List *keys = NIL; // of GROUP BY
};

Block query_block(const Query *level);
// A view is also irregular if a clause after HAVING removes or adds rows.
Block view_block(const Query *definition);

// Has any level a FULL JOIN with no equality to merge or hash on? It can be planned only if a
// condition from another level makes a left join of it, and a rewrite might hide that condition.
bool has_unplannable_full_join(Query *statement);

} // namespace mvrewrite
