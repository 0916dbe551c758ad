#include "pipeline/async_pass.h"

#include "pg/cleanup.h"
#include "pg/descriptor_wait.h"
#include "pipeline/plugin_rule.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

struct Task {
    const PhaseRule *rule;
    void *self;
    Wait wait = Wait::done();

    const AsyncCallbacks &callbacks() const { return rule->plugin->async; }
};

using Tasks = Vector<Task *>;

[[noreturn]] void report_timeout(const Phase &phase, const Tasks &waiting) {
    ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
            errmsg("async phase \"%s\" did not finish within mvrewrite.async_timeout", phase.name),
            errdetail("Rule \"%s\" was still waiting.", waiting.front()->rule->name));
}

void wait_until_done(const Phase &phase, Tasks waiting, TimestampTz deadline) {
    Vector<AwaitedDescriptor> awaited;
    for (;;) {
        auto is_done = [](const Task *task) { return task->wait.what == Wait::For::Nothing; };
        waiting.erase(std::remove_if(waiting.begin(), waiting.end(), is_done), waiting.end());
        if (waiting.empty())
            return;
        long remaining = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline);
        if (remaining <= 0)
            report_timeout(phase, waiting);

        awaited.clear();
        for (const Task *task : waiting) {
            if (task->wait.descriptor == PGINVALID_SOCKET)
                ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                        errmsg("rule \"%s\" waits on an invalid descriptor", task->rule->name));
            awaited.push_back({task->wait.descriptor, task->wait.what == Wait::For::Writing});
        }
        wait_for_descriptors({awaited.data(), awaited.size()}, remaining);
        for (std::size_t i = 0; i < waiting.size(); i++)
            if (awaited[i].ready)
                waiting[i]->wait = waiting[i]->callbacks().poll(waiting[i]->self);
    }
}

void run_tasks(const Phase &phase, const Tasks &tasks, Draft &draft, TimestampTz deadline,
               FunctionRef<void(const PhaseRule &)> changed) {
    for (Task *task : tasks)
        task->wait = task->callbacks().start(task->self, context_for_plugin(draft));
    wait_until_done(phase, tasks, deadline);
    for (const Task *task : tasks)
        if (apply_plugin_rule(task->rule->name, draft, [&](RuleContext &context) {
                return task->callbacks().apply(task->self, context);
            }))
            changed(*task->rule);
}

} // namespace

void run_async_pass(const Phase &phase, std::span<const PhaseRule *const> rules, Draft &draft,
                    TimestampTz deadline, FunctionRef<void(const PhaseRule &)> changed) {
    Tasks tasks;
    for (const PhaseRule *rule : rules)
        tasks.push_back(make<Task>(rule, rule->plugin->async.create()));

    auto finish = [&] {
        for (const Task *task : tasks)
            task->callbacks().finish(task->self);
    };
    with_cleanup([&] { run_tasks(phase, tasks, draft, deadline, changed); }, finish);
}

} // namespace mvrewrite
