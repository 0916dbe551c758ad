#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "mvrewrite/plugin.h"

extern "C" {
#include "nodes/makefuncs.h"
#include "utils/guc.h"
}

using namespace mvrewrite;

// Reads a view only if that at least halves the estimated cost.
static Costs clear_wins(const CostContext &context) {
    Costs costs = context.make_costs();
    for (size_t i = 0; i < costs.size(); i++) {
        Metadata metadata = context.candidates[i]->metadata();
        if (metadata.kind == Metadata::Kind::Base)
            costs[i] = context.candidates[i]->cost();
        else if (metadata.readiness == Readiness::Ready)
            costs[i] = context.candidates[i]->cost() * 2;
    }
    return costs;
}

// An aggregate without GROUP BY yields one row, which needs no sorting.
static bool drop_needless_sort(RuleContext &context) {
    Query *query = context.query;
    if (!query->hasAggs || query->groupClause || query->groupingSets || query->hasTargetSRFs ||
        !query->sortClause || query->distinctClause || query->limitCount)
        return false;
    query->sortClause = NIL;
    return true;
}

static char *quota_socket;

// Gives a SELECT the LIMIT that a local service names. The service writes a number and hangs up.
struct AskQuota {
    int connection = -1;
    char reply[20] = {};
    size_t length = 0;

    Wait start(const RuleContext &context) {
        if (!*quota_socket || context.query->commandType != CMD_SELECT || context.query->limitCount)
            return Wait::done();
        sockaddr_un address = {AF_UNIX, {}};
        strlcpy(address.sun_path, quota_socket, sizeof address.sun_path);
        connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
        if (connect(connection, reinterpret_cast<sockaddr *>(&address), sizeof address) < 0)
            ereport(ERROR, errmsg("could not reach the quota service: %m"));
        return Wait::readable(connection);
    }

    Wait poll() {
        ssize_t received = read(connection, reply + length, sizeof reply - 1 - length);
        if (received < 0)
            ereport(ERROR, errmsg("could not read the quota: %m"));
        length += received;
        return received == 0 ? Wait::done() : Wait::readable(connection);
    }

    bool apply(RuleContext &context) {
        if (length == 0)
            return false;
        Datum rows = Int64GetDatum(strtoll(reply, nullptr, 10));
        context.query->limitCount = reinterpret_cast<Node *>(
            makeConst(INT8OID, -1, InvalidOid, sizeof(int64), rows, false, FLOAT8PASSBYVAL));
        context.query->limitOption = LIMIT_OPTION_COUNT;
        return true;
    }

    void finish() const {
        if (connection >= 0)
            close(connection);
    }
};

MVREWRITE_PLUGIN() {
    DefineCustomStringVariable("tutorial.quota_socket", "Sets the socket of the quota service.",
                               nullptr, &quota_socket, "", PGC_SUSET, 0, nullptr, nullptr, nullptr);

    add_cost_function("clear_wins", clear_wins);

    add_phase("tidy", {.strategy = Strategy::FixedPoint, .after = "analysis"});
    add_rule("tidy", "drop_needless_sort", Stage::Analysis, drop_needless_sort);

    add_phase("quota", {.async = true, .every_query = true, .before = "analysis"});
    add_async_rule<AskQuota>("quota", "ask_quota", Stage::Analysis);
}
