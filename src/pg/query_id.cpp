#include "pg/query_id.h"

#include "pg/cleanup.h"
#include "pg/node.h"

namespace mvrewrite {

int64 query_id_of(const Query *statement) {
    Query copy = *statement;
    auto jumble = [&] {
#if PG_VERSION_NUM >= 160000
        JumbleState *state = JumbleQuery(&copy);
#else
        JumbleState *state = JumbleQuery(&copy, nullptr);
#endif
        pfree(state->jumble);
        pfree(state->clocations);
        pfree(state);
    };
    // JumbleQuery asserts that ids are on.
    int setting = std::exchange(compute_query_id, COMPUTE_QUERY_ID_ON);
    with_cleanup(jumble, [&] { compute_query_id = setting; });
    return static_cast<int64>(copy.queryId);
}

} // namespace mvrewrite
