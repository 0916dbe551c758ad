// Why each view is or is not used for a statement: the matcher's reasons, joined with readiness,
// guards and costs.
#pragma once

#include "block/reason.h"
#include "pg/memory.h"

namespace mvrewrite {

// From the nearest to the farthest.
enum class Fate { Chosen, LostOnCost, NotReady, NoMatch };

const char *fate_name(Fate fate);

struct Finding {
    std::optional<Oid> view; // none if the reason is about the statement itself
    std::optional<int> block;
    Fate fate;
    Reason reason;
    int distance = 0;
    std::optional<Cost> cost = {};
    // The statement on `views`, in normal form, if it would give the right answer now.
    const Query *rewritten = nullptr;
    const List *views = NIL;
};

struct Diagnosis {
    Vector<Finding> findings; // the nearest first, and never empty
    std::optional<Cost> base_cost;
};

enum class Depth {
    Full,
    Nearest, // only the first finding counts, so nothing is planned unless a usable view matches
};

Diagnosis diagnose(const Query *statement, const char *text, ParamListInfo params, Depth depth);

} // namespace mvrewrite
