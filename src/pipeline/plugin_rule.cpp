#include "pipeline/plugin_rule.h"

#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

List *output_types(const Query *statement) {
    List *outputs =
        statement->commandType == CMD_SELECT ? statement->targetList : statement->returningList;
    List *types = NIL;
    for (const TargetEntry *output : each<TargetEntry>(outputs))
        if (!output->resjunk)
            types = lappend_oid(types, exprType(as_node(output->expr)));
    return types;
}

// Each trip out of normal form and back appends placeholders, which would hide a cycle.
void drop_trailing_placeholders(Query *query) {
    for (int last = list_length(query->rtable); last > 0; last--) {
        if (rte_at(query, last)->rtekind != RTE_RESULT ||
            rangeTableEntry_used(as_node(query), last, 0))
            return;
        query->rtable = list_delete_last(query->rtable);
    }
}

} // namespace

RuleContext context_for_plugin(const Draft &draft) {
    Query *copy = deep_copy(draft.query);
    to_planner_form(copy);
    return {copy, draft.params};
}

bool apply_plugin_rule(const char *name, Draft &draft, FunctionRef<bool(RuleContext &)> apply) {
    RuleContext context = context_for_plugin(draft);
    if (!apply(context))
        return false;

    // The client may have been told the types already.
    if (context.query == nullptr || context.query->commandType != draft.query->commandType ||
        !equal(output_types(context.query), output_types(draft.query)))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("rule \"%s\" changed the result type of the statement", name));

    if (!to_normal_form(context.query))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("rule \"%s\" added a whole-row reference to a nullable join", name));

    for_each_level(context.query, drop_trailing_placeholders);
    draft.query = context.query;
    draft.changed_by_plugin = true;
    return true;
}

} // namespace mvrewrite
