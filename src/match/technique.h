// The mechanisms that a match can use, for the debug log and the fuzzer's coverage report.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

#define MVREWRITE_TECHNIQUES(X)                                                                    \
    X(same_query)                                                                                  \
    X(same_grouping)                                                                               \
    X(roll_up)                                                                                     \
    X(aggregate_rows)                                                                              \
    X(aggregate_keys)                                                                              \
    X(split_aggregate)                                                                             \
    X(variance_from_sums)                                                                          \
    X(grouping_set)                                                                                \
    X(view_having)                                                                                 \
    X(residual_filter)                                                                             \
    X(lifted_filter)                                                                               \
    X(parameter_guard)                                                                             \
    X(outer_join)                                                                                  \
    X(narrow_outer_join)                                                                           \
    X(padded_source)                                                                               \
    X(drop_lossless_join)                                                                          \
    X(join_back)                                                                                   \
    X(fetch_by_key)                                                                                \
    X(self_join)                                                                                   \
    X(remainder)                                                                                   \
    X(time_bucket)                                                                                 \
    X(ragged_edges)

enum class Technique {
#define MVREWRITE_ENUMERATOR(name) name,
    MVREWRITE_TECHNIQUES(MVREWRITE_ENUMERATOR)
#undef MVREWRITE_ENUMERATOR
};

class Techniques {
public:
    void add(Technique technique, bool used = true) {
        bits_ |= uint32{used} << static_cast<int>(technique);
    }
    bool has(Technique technique) const { return (bits_ >> static_cast<int>(technique) & 1) != 0; }

    char *names() const {
        StringInfoData text;
        initStringInfo(&text);
#define MVREWRITE_NAME(name)                                                                       \
    if (has(Technique::name))                                                                      \
        appendStringInfo(&text, "%s" #name, text.len > 0 ? ", " : "");
        MVREWRITE_TECHNIQUES(MVREWRITE_NAME)
#undef MVREWRITE_NAME
        return text.data;
    }

private:
    uint32 bits_ = 0;
};

} // namespace mvrewrite
