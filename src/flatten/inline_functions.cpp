#include "flatten/inline_functions.h"

#include "pg/walk.h"

extern "C" {
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/pathnodes.h"
#include "optimizer/clauses.h"
}

namespace mvrewrite {
namespace {

// A function may call itself under a condition that only the planner folds away.
constexpr int max_inlined_calls = 32;

FuncExpr *set_returning_call(const RangeTblEntry *rte) {
    if (rte->rtekind != RTE_FUNCTION || list_length(rte->functions) != 1)
        return nullptr;
    auto *call = as<FuncExpr>(first<RangeTblFunction>(rte->functions)->funcexpr);
    return call != nullptr && call->funcretset && call->funcid >= FirstNormalObjectId ? call
                                                                                      : nullptr;
}

class Inliner {
public:
    void visit(Query *level, bool inside_function) {
        check_stack_depth();
        List *bodies = NIL;
        for (auto *rte : each<RangeTblEntry>(level->rtable))
            if (FuncExpr *call = set_returning_call(rte); call && expand(level, rte, call)) {
                bodies = lappend(bodies, rte->subquery);
                result_.parallel_unsafe |=
                    !inside_function && func_parallel(call->funcid) == PROPARALLEL_UNSAFE;
            }
        for_each_subquery(level, [&](Query *subquery) {
            visit(subquery, inside_function || list_member_ptr(bodies, subquery));
        });
    }

    InlinedFunctions result() const { return result_; }

private:
    // Puts named and default arguments in their places. False if it is no SQL function.
    static bool prepare_arguments(FuncExpr *call) {
        HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
        if (!HeapTupleIsValid(function))
            return false;
        bool is_sql = reinterpret_cast<Form_pg_proc>(GETSTRUCT(function))->prolang == SQLlanguageId;
        if (is_sql)
            call->args =
                expand_function_arguments(call->args, false, call->funcresulttype, function);
        ReleaseSysCache(function);
        return is_sql;
    }

    bool expand(Query *level, RangeTblEntry *rte, FuncExpr *call) {
        if (calls_ == max_inlined_calls || !prepare_arguments(call))
            return false;

        PlannerInfo *root = makeNode(PlannerInfo);
        root->parse = level;
        root->glob = makeNode(PlannerGlobal);
        Query *body = inline_set_returning_function(root, rte);
        if (body == nullptr)
            return false;

        // As in the planner, `functions` stays: it gives a whole-row reference its type.
        rte->rtekind = RTE_SUBQUERY;
        rte->subquery = body;
        calls_++;
        result_.dependencies = list_concat(result_.dependencies, root->glob->invalItems);
        result_.depend_on_role |= root->glob->dependsOnRole;
        return true;
    }

    int calls_ = 0;
    InlinedFunctions result_;
};

} // namespace

InlinedFunctions inline_functions(Query *statement) {
    Inliner inliner;
    inliner.visit(statement, false);
    return inliner.result();
}

} // namespace mvrewrite
