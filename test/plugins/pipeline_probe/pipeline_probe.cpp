// Lets a test add phases and rules from SQL. The rules work on a statement's constant LIMIT, and
// leave statements without one alone.
#include <string_view>

#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "mvrewrite/plugin.h"

extern "C" {
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/guc.h"
}

namespace {

using namespace mvrewrite;

int delay = 1;         // of a Timer, in milliseconds
int timer_signal = -1; // the descriptor that a Follower waits on

// 0 if there is none.
int64 limit_of(const RuleContext &context) {
    Node *limit = eval_const_expressions(nullptr, context.query->limitCount);
    return limit != nullptr && IsA(limit, Const) ? DatumGetInt64(castNode(Const, limit)->constvalue)
                                                 : 0;
}

bool set_limit(RuleContext &context, int64 limit) {
    if (limit_of(context) == 0 || limit_of(context) == limit)
        return false;
    context.query->limitCount = reinterpret_cast<Node *>(
        makeConst(INT8OID, -1, InvalidOid, sizeof limit, Int64GetDatum(limit), false, true));
    return true;
}

bool count_down(RuleContext &context) {
    return limit_of(context) > 1 && set_limit(context, limit_of(context) - 1);
}

bool count_up(RuleContext &context) {
    return set_limit(context, limit_of(context) + 1);
}

bool change_in_secret(RuleContext &context) {
    count_up(context);
    return false;
}

bool drop_where(RuleContext &context) {
    if (limit_of(context) == 0 || context.query->jointree->quals == nullptr)
        return false;
    context.query->jointree->quals = nullptr;
    return true;
}

bool drop_columns(RuleContext &context) {
    context.query->targetList = NIL;
    return limit_of(context) != 0;
}

// Waits for pipeline_probe.delay, and appends the digit 2.
struct Timer {
    int descriptor = -1;

    Wait start(const RuleContext &context) {
        if (limit_of(context) == 0)
            return Wait::done();
        descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
        itimerspec when{{}, {delay / 1000, delay % 1000 * 1000000L}};
        timerfd_settime(descriptor, 0, &when, nullptr);
        return Wait::readable(descriptor);
    }
    Wait poll() {
        eventfd_write(timer_signal, 1);
        return Wait::done();
    }
    bool apply(RuleContext &context) {
        return limit_of(context) < 1000 && set_limit(context, limit_of(context) * 10 + 2);
    }
    void finish() const { close(descriptor); }
};

// Waits until a Timer of its phase is done, and appends the digit 1.
struct Follower {
    Wait start(const RuleContext &context) {
        return limit_of(context) == 0 ? Wait::done() : Wait::readable(timer_signal = eventfd(0, 0));
    }
    Wait poll() { return Wait::done(); }
    bool apply(RuleContext &context) {
        return limit_of(context) < 1000 && set_limit(context, limit_of(context) * 10 + 1);
    }
    void finish() {
        close(timer_signal);
        timer_signal = -1;
    }
};

struct Failure : Timer {
    Wait poll() { elog(ERROR, "the reply makes no sense"); }
};

struct NoDescriptor : Timer {
    Wait poll() { return Wait::readable(PGINVALID_SOCKET); }
};

const char *text_argument(FunctionCallInfo fcinfo, int index) {
    return PG_ARGISNULL(index) ? nullptr : text_to_cstring(PG_GETARG_TEXT_PP(index));
}

Stage stage_argument(FunctionCallInfo fcinfo, int index) {
    return strcmp(text_argument(fcinfo, index), "analysis") == 0 ? Stage::Analysis
                                                                 : Stage::Optimization;
}

} // namespace

MVREWRITE_PLUGIN() {
    DefineCustomIntVariable("pipeline_probe.delay", "Sets how long a timer rule waits.", nullptr,
                            &delay, delay, 1, INT_MAX, PGC_USERSET, GUC_UNIT_MS, nullptr, nullptr,
                            nullptr);
}

#pragma GCC visibility push(default)
extern "C" {

// test/plugins/pipeline_probe/functions.sql declares these.
PG_FUNCTION_INFO_V1(probe_add_phase);
Datum probe_add_phase(PG_FUNCTION_ARGS) {
    add_phase(text_argument(fcinfo, 0),
              {.stage = stage_argument(fcinfo, 1),
               .async = PG_GETARG_BOOL(2),
               .strategy = PG_ARGISNULL(3) ? Strategy::Once : Strategy::FixedPoint,
               .max_passes = PG_ARGISNULL(3) ? 1 : PG_GETARG_INT32(3),
               .enabled = PG_GETARG_BOOL(4),
               .every_query = PG_GETARG_BOOL(5),
               .before = text_argument(fcinfo, 6),
               .after = text_argument(fcinfo, 7)});
    PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(probe_add_rule);
Datum probe_add_rule(PG_FUNCTION_ARGS) {
    const char *phase = text_argument(fcinfo, 0);
    const char *name = text_argument(fcinfo, 1);
    std::string_view does = text_argument(fcinfo, 2);
    Stage stage = stage_argument(fcinfo, 3);

    if (does == "timer")
        add_async_rule<Timer>(phase, name, stage);
    else if (does == "follower")
        add_async_rule<Follower>(phase, name, stage);
    else if (does == "failure")
        add_async_rule<Failure>(phase, name, stage);
    else if (does == "no_descriptor")
        add_async_rule<NoDescriptor>(phase, name, stage);
    else if (does == "future_abi")
        publish(name, RuleEntry{{.abi = plugin_abi + 1}, phase, stage, count_up, {}});
    else
        add_rule(phase, name, stage,
                 does == "count_down"         ? count_down
                 : does == "count_up"         ? count_up
                 : does == "change_in_secret" ? change_in_secret
                 : does == "drop_where"       ? drop_where
                 : does == "drop_columns"     ? drop_columns
                                              : nullptr);
    PG_RETURN_VOID();
}
}
#pragma GCC visibility pop
