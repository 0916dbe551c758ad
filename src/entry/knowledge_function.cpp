// mvrewrite.knowledge(query): what is known of each output and of each column of a CTE.
#include "knowledge/inference.h"
#include "pg/normal_form.h"
#include "pg/query_text.h"
#include "pg/sql_function.h"

using namespace mvrewrite;

namespace {

const char *name_of(const Knowledge &known) {
    switch (known.kind()) {
    case Knowledge::Kind::Nothing:
        return "no rows";
    case Knowledge::Kind::Null:
        return "null";
    case Knowledge::Kind::Error:
        return "error";
    case Knowledge::Kind::Constant:
        return "constant";
    case Knowledge::Kind::NotNull:
        return "not null";
    case Knowledge::Kind::Any:
        return "nullable";
    }
    pg_unreachable();
}

const char *value_text(const Knowledge &known, Oid type) {
    if (!known.is_constant())
        return nullptr;
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type, &output, &is_varlena);
    return OidOutputFunctionCall(output, known.value().datum);
}

void add_outputs(const ResultRows &rows, Query *query) {
    Columns columns = infer_columns(query);
    for (const auto *output : each<TargetEntry>(query->targetList)) {
        if (output->resjunk)
            continue;
        Knowledge known = column_at(columns, output->resno);
        Oid type = exprType(as_node(output->expr));
        rows.add(std::nullopt, int{output->resno}, output->resname, type, name_of(known),
                 value_text(known, type), std::nullopt, std::nullopt);
    }
}

void add_ctes(const ResultRows &rows, const Level &level) {
    std::optional<int> rounds;
    std::optional<bool> converged;
    if (level.recursion) {
        rounds = level.recursion->rounds;
        converged = level.recursion->reached;
    }
    auto columns = level.ctes.begin();
    for (const auto *cte : each<CommonTableExpr>(level.query->cteList)) {
        for (int i = 0; i < list_length(cte->ctecolnames); i++) {
            Knowledge known = column_at(*columns, i + 1);
            Oid type = nth_oid(cte->ctecoltypes, i);
            rows.add(cte->ctename, i + 1, strVal(nth(cte->ctecolnames, i)), type, name_of(known),
                     value_text(known, type), rounds, converged);
        }
        ++columns;
    }
}

} // namespace

MVREWRITE_SQL_FUNCTION(mvrewrite_knowledge) {
    Query *query = parse_query(text_to_cstring(PG_GETARG_TEXT_PP(0)));
    if (query->commandType != CMD_SELECT)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("column knowledge is only inferred for a SELECT"));
    if (!to_normal_form(query))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("this query has a form that mvrewrite does not analyse"));

    ResultRows rows(fcinfo);
    add_outputs(rows, query);
    observe_statement(query, {[](const Level &, Node *&, const Facts &) {},
                              [&](const Level &level) { add_ctes(rows, level); }});
    return 0;
}
