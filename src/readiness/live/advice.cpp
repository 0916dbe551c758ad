#include "readiness/live/advice.h"

#include "expr/aggregates.h"
#include "expr/build.h"
#include "pg/expression_text.h"
#include "pg/walk.h"
#include "readiness/live/outline.h"

extern "C" {
#include "lib/stringinfo.h"
}

namespace mvrewrite {
namespace {

// The aggregates that the view must store for changes to be merged into this one.
List *needed_for(const Outline &outline, const Aggref *call, const Facts &facts) {
    AggregateKind kind = aggregate_kind(call);
    Node *argument = aggregate_argument(call);
    Node *filter = as_node(call->aggfilter);
    bool average = kind == AggregateKind::Average && call->aggtype == NUMERICOID;
    if (call->aggdistinct != NIL || (!average && !roll_up(call, null_like(as_node(call)))))
        return NIL;
    List *needed = NIL;
    const Aggref *basis =
        average ? aggregate(sum_function(exprType(argument)), argument, filter) : call;
    if (outline.find_column([&](const Node *stored) { return equal(stored, basis); }) == 0)
        needed = list_of(as_node(basis));
    bool inexact = call->aggtype == FLOAT4OID || call->aggtype == FLOAT8OID;
    if ((average || (kind == AggregateKind::Sum && !inexact)) &&
        outline.count_column(argument, call->aggfilter, facts) == 0)
        needed =
            lappend(needed, facts.never_null(argument) ? aggregate(F_COUNT_, nullptr, filter)
                                                       : aggregate(F_COUNT_ANY, argument, filter));
    return needed;
}

List *helpful_columns(const Outline &outline) {
    Facts facts = outline.facts(true);
    List *columns = NIL;
    if (outline.query->groupClause != NIL && outline.count_column(nullptr, nullptr, facts) == 0)
        columns = list_of(aggregate(F_COUNT_, nullptr));
    any_node(list_of(outline.query->targetList, outline.query->havingQual), [&](Node *node) {
        if (auto *call = as<Aggref>(node))
            columns = list_concat_unique(columns, needed_for(outline, call, facts));
        return false;
    });
    return columns;
}

const char *as_select_list(const Outline &outline, const List *expressions) {
    StringInfoData text;
    initStringInfo(&text);
    for (Node *expression : each(expressions))
        appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "",
                         expression_text(expression, outline.query->rtable));
    return text.data;
}

} // namespace

Reason why_not_live(Oid view) {
    const Outline &outline = outline_of(view);
    if (outline.not_live)
        return outline.not_live;
    for (Oid table : each_oid(outline.relations))
        if (!outline.owner_may_read(table))
            return {"not_live",
                    psprintf("its owner may not select from \"%s\"", get_rel_name(table)),
                    "grant the owner SELECT on the table, or on the columns that the view reads"};
    return {};
}

void advise_on_live_view(Oid view) {
    const Outline &outline = outline_of(view);
    if (List *columns = helpful_columns(outline))
        ereport(NOTICE,
                errmsg("some changes will make live view \"%s\" compute groups from its tables",
                       get_rel_name(view)),
                errhint("Add these columns to merge more of them: %s.",
                        as_select_list(outline, columns)));
}

} // namespace mvrewrite
