#include "pg/query_text.h"

extern "C" {
#include "executor/executor.h"
#include "optimizer/planner.h"
#include "parser/analyze.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// An error's position refers to our argument, not to the statement that called us.
void point_into_text(void *text) {
    if (int position = geterrposition(); position > 0) {
        errposition(0);
        internalerrposition(position);
        internalerrquery(static_cast<const char *>(text));
    }
}

RawStmt *only_statement(const char *text) {
    List *statements = pg_parse_query(text);
    if (list_length(statements) != 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("expected one statement, but got %d", list_length(statements)));
    return first<RawStmt>(statements);
}

Query *plannable_query(Query *statement) {
    if (statement->commandType == CMD_UTILITY)
        statement = UtilityContainsQuery(statement->utilityStmt);
    if (statement == nullptr)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("the statement is not a query"),
                errhint("Pass a SELECT, INSERT, UPDATE, DELETE or MERGE."));

    List *queries = QueryRewrite(statement);
    if (list_length(queries) != 1 || first<Query>(queries)->commandType == CMD_UTILITY)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("rules turn the statement into something other than one query"));
    return first<Query>(queries);
}

// Does what EXPLAIN does, which covers tables, columns, plain views and functions alike.
void check_may_run(const Query *query, const char *text, std::span<const Oid> parameter_types) {
    ParamListInfo nulls = makeParamList(static_cast<int>(parameter_types.size()));
    for (std::size_t i = 0; i < parameter_types.size(); i++)
        nulls->params[i] = {.value = 0, .isnull = true, .pflags = 0, .ptype = parameter_types[i]};

    PlannedStmt *plan = standard_planner(deep_copy(query), text, 0, nullptr);
    QueryDesc *execution = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot,
                                           None_Receiver, nulls, nullptr, 0);
    standard_ExecutorStart(execution, EXEC_FLAG_EXPLAIN_ONLY);
    standard_ExecutorEnd(execution);
    FreeQueryDesc(execution);
}

} // namespace

Query *parse_query(const char *text) {
    ErrorContextCallback callback{error_context_stack, point_into_text, const_cast<char *>(text)};
    error_context_stack = &callback;

    Oid *types = nullptr;
    int count = 0;
    Query *query = plannable_query(
        parse_analyze_varparams(only_statement(text), text, &types, &count, nullptr));
    check_may_run(query, text, {types, static_cast<std::size_t>(count)});

    error_context_stack = callback.previous;
    return query;
}

} // namespace mvrewrite
