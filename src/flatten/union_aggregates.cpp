#include "flatten/union_aggregates.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/evaluate.h"
#include "flatten/levels.h"
#include "pg/normal_form.h"
#include "pg/walk.h"
#include "pipeline/draft.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace mvrewrite {
namespace {

// Splits the level's expressions into what each arm computes and what is left to do above them.
class Splitter {
public:
    Splitter(const Query *level, int source)
        : source_(source), keys_(group_keys(level)), parts_(list_copy(keys_)) {}

    Node *operator()(Node *node) {
        if (list_member(keys_, node))
            return column_for(node);
        auto *call = as<Aggref>(node);
        if (call == nullptr) {
            failed_ |= is<Var>(node);
            return map_children(node, [&](Node *child) { return (*this)(child); });
        }
        Node *whole = is_exact_average(call) ? average(call) : roll_up(call, column_for(node));
        failed_ |= whole == nullptr;
        return whole != nullptr ? labelled_like(node, whole) : node;
    }

    bool failed() const { return failed_; }

    Query *arm_from(const Query *level, Query *rows) const {
        Query *arm = empty_select();
        arm->rtable = list_copy(level->rtable);
        lfirst(list_nth_cell(arm->rtable, source_ - 1)) = subquery_rte(rows, "arm");
        arm->jointree = level->jointree;
        arm->hasAggs = true;
        for (Node *part : each(parts_))
            if (TargetEntry *output = add_output(arm, part); output->resno <= list_length(keys_))
                group_by(arm, output);
        arm = deep_copy(arm);
        analyse_definition(arm);
        return arm;
    }

private:
    static bool is_exact_average(const Aggref *call) {
        return aggregate_kind(call) == AggregateKind::Average && call->aggtype == NUMERICOID &&
               call->aggdistinct == NIL && call->aggorder == NIL;
    }

    // A count of 0 comes with a sum that is NULL.
    Node *average(const Aggref *call) {
        Node *argument = aggregate_argument(call);
        auto total = [&](Oid function) {
            Aggref *part = aggregate(function, argument, as_node(call->aggfilter));
            return cast_to(NUMERICOID, roll_up(part, column_for(as_node(part))));
        };
        return infix(total(sum_function(exprType(argument))), "/", total(F_COUNT_ANY));
    }

    Node *column_for(Node *part) {
        parts_ = list_append_unique(parts_, part);
        AttrNumber position = 1;
        while (!equal(nth(parts_, position - 1), part))
            position++;
        return as_node(
            makeVar(source_, position, exprType(part), exprTypmod(part), exprCollation(part), 0));
    }

    int source_;
    List *keys_;
    List *parts_; // the keys, then the aggregates
    bool failed_ = false;
};

// The arm's rows with the column types of the union.
Query *converted(const Query *arm, const Query *whole) {
    Query *result = empty_select();
    result->jointree->fromlist =
        list_of(rte_reference(add_rte(result, subquery_rte(const_cast<Query *>(arm), "arm"))));
    for (auto *column : each<TargetEntry>(whole->targetList)) {
        Node *own = as_node(
            makeVarFromTargetEntry(1, nth<TargetEntry>(arm->targetList, column->resno - 1)));
        add_output(result, labelled_like(as_node(column->expr),
                                         cast_to(exprType(as_node(column->expr)), own)));
    }
    return result;
}

// The planner moves no filter into an arm whose columns it has to convert.
bool shields_arms_from(const Node *filter, const Query *whole) {
    return may_raise_by_row(filter) &&
           any_of(each<RangeTblEntry>(whole->rtable), [&](const RangeTblEntry *arm) {
               return arm->rtekind == RTE_SUBQUERY &&
                      !tlist_same_datatypes(arm->subquery->targetList,
                                            as<SetOperationStmt>(whole->setOperations)->colTypes,
                                            true);
           });
}

} // namespace

bool aggregates_a_union(const Query *level) {
    const Query *whole = aggregated_subquery(level);
    return whole && whole->setOperations && is_plain_union_all(whole) && !whole->sortClause &&
           !whole->limitCount && !whole->limitOffset &&
           !shields_arms_from(level->jointree->quals, whole);
}

void aggregate_each_arm(Query *level) {
    int source = first<RangeTblRef>(level->jointree->fromlist)->rtindex;
    const Query *whole = rte_at(level, source)->subquery;
    Splitter split(level, source);
    Node *outputs = split(as_node(level->targetList));
    Node *having = level->havingQual ? split(level->havingQual) : nullptr;
    if (split.failed())
        return;
    List *arms = NIL;
    for (auto *rte : each<RangeTblEntry>(whole->rtable))
        if (rte->rtekind == RTE_SUBQUERY)
            arms = lappend(arms, split.arm_from(level, converted(rte->subquery, whole)));
    lfirst(list_nth_cell(level->rtable, source - 1)) = subquery_rte(union_all(arms), "parts");
    level->jointree = makeFromExpr(level->jointree->fromlist, nullptr);
    level->targetList = as<List>(outputs);
    level->havingQual = having;
}

} // namespace mvrewrite
