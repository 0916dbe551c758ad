#include "pg/expression_text.h"

#include "pg/normal_form.h"
#include "pg/walk.h"

extern "C" {
#include "nodes/plannodes.h"
#include "utils/ruleutils.h"
}

namespace mvrewrite {

char *expression_text(const Node *expression, const List *range_table) {
    if (any_at_level(expression, [](Node *node) {
            return is<SubLink>(node) || is<WindowFunc>(node) ||
                   (is<Var>(node) && as<Var>(node)->varlevelsup > 0);
        }))
        return pstrdup("an expression with a subquery, a window or an outer reference");
    PlannedStmt *statement = makeNode(PlannedStmt);
    List *names = NIL;
    int tables = 0;
    for (auto *rte : each<RangeTblEntry>(range_table)) {
        RangeTblEntry *named = unused_rte();
        named->eref = rte->eref;
        statement->rtable = lappend(statement->rtable, named);
        names = lappend(names, rte->eref->aliasname);
        tables += rte->rtekind != RTE_RESULT;
    }
    Node *plain = map_vars(expression, [](Var *var) {
        return as_node(
            makeVar(var->varno, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0));
    });
    char *words = deparse_expression(plain, deparse_context_for_plan_tree(statement, names),
                                     tables > 1, false);
    bool is_bracketed = is<OpExpr>(plain) || is<NullTest>(plain) || is<ScalarArrayOpExpr>(plain);
    return is_bracketed ? pnstrdup(words + 1, strlen(words) - 2) : words;
}

} // namespace mvrewrite
