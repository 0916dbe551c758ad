#include "pg/explain_option.h"

#include "pg/memory.h"
#include "pg/node.h"

extern "C" {
#include "commands/defrem.h"
}

namespace mvrewrite {

#if PG_VERSION_NUM >= 180000
namespace {

// Exists while the option is on.
struct Request {
    const Query *statement = nullptr; // stays null for EXPLAIN EXECUTE, whose plan may be cached
};

int extension_id;
ExplainSection print_section;
ExplainOneQuery_hook_type next_explain_query;
explain_per_plan_hook_type next_after_plan;

Request *request_of(ExplainState *state) {
    return static_cast<Request *>(GetExplainExtensionState(state, extension_id));
}

void read_option(ExplainState *state, DefElem *option, ParseState *) {
    SetExplainExtensionState(state, extension_id,
                             defGetBoolean(option) ? make<Request>() : nullptr);
}

void explain_query(Query *query, int options, IntoClause *into, ExplainState *state,
                   const char *text, ParamListInfo params, QueryEnvironment *environment) {
    if (Request *request = request_of(state))
        request->statement = deep_copy(query);
    auto next = next_explain_query != nullptr ? next_explain_query : standard_ExplainOneQuery;
    next(query, options, into, state, text, params, environment);
}

void after_plan(PlannedStmt *plan, IntoClause *into, ExplainState *state, const char *text,
                ParamListInfo params, QueryEnvironment *environment) {
    if (next_after_plan != nullptr)
        next_after_plan(plan, into, state, text, params, environment);
    if (const Request *request = request_of(state); request && request->statement)
        print_section(state, request->statement, text, params);
}

} // namespace

void define_explain_option(const char *name, ExplainSection print) {
    extension_id = GetExplainExtensionId("mvrewrite");
    print_section = print;
    RegisterExtensionExplainOption(name, read_option);
    next_explain_query = std::exchange(ExplainOneQuery_hook, explain_query);
    next_after_plan = std::exchange(explain_per_plan_hook, after_plan);
}
#else
void define_explain_option(const char *, ExplainSection) {}
#endif

} // namespace mvrewrite
