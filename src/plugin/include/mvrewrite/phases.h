// Adding phases and rules to the planning pipeline. Call the add_ functions from _PG_init.
#pragma once

#include <type_traits>

#include "mvrewrite/phase_options.h"
#include "mvrewrite/registry.h"

extern "C" {
#include "nodes/params.h"
#include "nodes/parsenodes.h"
}

namespace mvrewrite {

struct RuleContext {
    // The rule's own copy of the statement, as a planner hook would receive it. Changes count only
    // if the rule returns true, and must keep the number and types of the output columns.
    Query *query;
    ParamListInfo params; // the values of a custom plan, or null
};

// What an async rule needs before it can go on.
struct Wait {
    enum class For { Nothing, Reading, Writing };

    For what;
    pgsocket descriptor;

    static Wait done() { return {For::Nothing, PGINVALID_SOCKET}; }
    static Wait readable(pgsocket descriptor) { return {For::Reading, descriptor}; }
    static Wait writable(pgsocket descriptor) { return {For::Writing, descriptor}; }
};

struct PhaseEntry : Registration {
    static constexpr const char *kind = "phase";

    PhaseOptions options;
};

struct AsyncCallbacks {
    void *(*create)();
    Wait (*start)(void *self, const RuleContext &);
    Wait (*poll)(void *self);
    bool (*apply)(void *self, RuleContext &);
    void (*finish)(void *self);
};

struct RuleEntry : Registration {
    static constexpr const char *kind = "rule";

    const char *phase;
    Stage stage;
    bool (*apply)(RuleContext &); // null for an async rule
    AsyncCallbacks async;
};

inline const char *lasting_copy(const char *name) {
    return name == nullptr ? nullptr : MemoryContextStrdup(TopMemoryContext, name);
}

inline void add_phase(const char *name, PhaseOptions options = {}) {
    options.before = lasting_copy(options.before);
    options.after = lasting_copy(options.after);
    publish(name, PhaseEntry{{}, options});
}

// Appends a rule to a synchronous phase of that stage. It returns whether it changed the query.
inline void add_rule(const char *phase, const char *name, Stage stage,
                     bool (*apply)(RuleContext &)) {
    publish(name, RuleEntry{{}, lasting_copy(phase), stage, apply, {}});
}

// Appends a rule to an async phase of that stage. Each pass makes a new Rule and calls:
//
//   Wait start(const RuleContext &)  looks at the query and starts the I/O
//   Wait poll()                      whenever the descriptor is ready, until it says done()
//   bool apply(RuleContext &)        once all rules of the phase are done, in the order added
//   void finish()                    always, also after an error or a cancel; it must not raise
//
// None of them may block.
template <class Rule>
void add_async_rule(const char *phase, const char *name, Stage stage) {
    static_assert(std::is_trivially_destructible_v<Rule>, "release resources in finish()");
    AsyncCallbacks callbacks = {
        []() -> void * { return new (palloc(sizeof(Rule))) Rule(); },
        [](void *self, const RuleContext &context) {
            return static_cast<Rule *>(self)->start(context);
        },
        [](void *self) { return static_cast<Rule *>(self)->poll(); },
        [](void *self, RuleContext &context) { return static_cast<Rule *>(self)->apply(context); },
        [](void *self) { static_cast<Rule *>(self)->finish(); },
    };
    publish(name, RuleEntry{{}, lasting_copy(phase), stage, nullptr, callbacks});
}

} // namespace mvrewrite
