// A join is linear in each table. With N a table as it is now and d its signed changes, the old
// result is the join of all (N - d), so the difference is a sum with a term for each set of changed
// tables: their d joined to the others' N, negated if the set is even. No term needs an old table.
//
// A LEFT JOIN to a unique key is linear too: a changed row that matches adds the joined row and
// removes the padded one, or the reverse. With two matches it would remove the padded row twice.
#include "rewrite/source/delta.h"

#include "catalog/storage.h"
#include "expr/identity.h"
#include "pg/walk.h"
#include "readiness/live/pending_rows.h"

extern "C" {
#include "catalog/pg_operator.h"
#include "parser/parse_clause.h"
}

namespace mvrewrite {
namespace {

// The operators *= and *<, which have no names in the server's headers.
constexpr Oid record_image_equal = 3188;
constexpr Oid record_image_less = 3190;

List *columns_in(const void *tree, int index = 0) {
    List *columns = NIL;
    any_var(tree, [&](Var *var) {
        if (index == 0 || var->varno == index)
            columns = list_append_unique(columns, var);
        return false;
    });
    // As in a batch.
    list_sort(columns, [](const ListCell *a, const ListCell *b) {
        return as<Var>(lfirst(a))->varattno - as<Var>(lfirst(b))->varattno;
    });
    return columns;
}

int position_in(const List *items, const void *item) {
    int position = 0;
    while (!equal(nth(items, position), item))
        position++;
    return position + 1;
}

class Term {
public:
    // `changed` holds range table indexes.
    Term(const PatchRequest &request, List *inputs, const Bitmapset *changed)
        : request_(request), outline_(request.outline), inputs_(inputs),
          logged_(list_length(outline_.query->rtable) + 1),
          removed_(bool_const(bms_num_members(changed) % 2 == 0)) {
        select_.query->rtable = mapped(outline_.query->rtable, [](Node *) { return unused_rte(); });
        for (const JoinedTable &joined : outline_.tables) {
            const RangeTblEntry *original = rte_at(outline_.query, joined.index);
            lfirst(list_nth_cell(select_.query->rtable, joined.index - 1)) =
                bms_is_member(joined.index, changed) ? pending_entry(joined, original->inh)
                                                     : request.table_entry(original);
        }
    }

    Query *query() {
        FromExpr *required = makeFromExpr(NIL, nullptr);
        Node *tree = as_node(required);
        for (const JoinedTable &joined : outline_.tables) {
            if (!joined.optional) {
                required->fromlist = lappend(required->fromlist, rte_reference(joined.index));
                continue;
            }
            JoinExpr *join = makeNode(JoinExpr);
            join->jointype = logged_[joined.index].padding != nullptr ? JOIN_INNER : JOIN_LEFT;
            join->larg = tree;
            join->rarg = rte_reference(joined.index);
            join->quals = translate(all_true(joined.on), joined.index);
            tree = as_node(join);
        }
        select_.query->jointree->fromlist = list_of(tree);
        select_.where(translate(all_true(outline_.conditions)));
        return select_.returning(lappend(as<List>(translate(as_node(inputs_))), removed_));
    }

private:
    struct Logged {
        List *columns = NIL;
        Node *padding = nullptr;
        bool present = false;
    };

    RangeTblEntry *pending_entry(const JoinedTable &joined, bool inherits) {
        List *read = list_of(inputs_, outline_.conditions);
        for (const JoinedTable &other : outline_.tables)
            read = lappend(read, other.on);
        List *columns = columns_in(read, joined.index);
        auto flag = [&](int offset) {
            auto column = static_cast<AttrNumber>(list_length(columns) + offset);
            return as_node(makeVar(joined.index, column, BOOLOID, -1, InvalidOid, 0));
        };
        logged_[joined.index] = {columns, joined.optional ? flag(2) : nullptr, true};
        removed_ = operation(BooleanNotEqualOperator, removed_, flag(1));
        return pending_rows_rte({request_.view->relid, *request_.repair.pending_on(joined.table),
                                 inherits, columns, joined.optional});
    }

    // Only the condition that joins an optional table sees the values of its padding rows.
    Node *translate(Node *expression, int being_joined = 0) const {
        return map_vars(expression, [&](Var *var) -> Node * {
            const Logged &logged = logged_[var->varno];
            if (!logged.present)
                return nullptr;
            Var *column = flat_copy(var);
            column->varattnosyn = column->varattno =
                static_cast<AttrNumber>(position_in(logged.columns, var));
            if (logged.padding == nullptr || var->varno == being_joined)
                return as_node(column);
            return labelled_like(as_node(var), case_when(negated(logged.padding), as_node(column)));
        });
    }

    const PatchRequest &request_;
    const Outline &outline_;
    List *inputs_;
    Vector<Logged> logged_;
    Node *removed_;
    Select select_;
};

bool optional_table_changed(const PatchRequest &request) {
    return any_of(request.outline.tables, [&](const JoinedTable &joined) {
        return joined.optional && request.repair.pending_on(joined.table) != nullptr;
    });
}

Query *changed_rows(const PatchRequest &request, List *inputs) {
    List *sets = list_of(static_cast<Bitmapset *>(nullptr));
    for (const JoinedTable &joined : request.outline.tables)
        if (request.repair.pending_on(joined.table) != nullptr)
            for (auto *set : each<Bitmapset>(sets))
                sets = lappend(sets, bms_add_member(bms_copy(set), joined.index));
    List *terms = mapped<Bitmapset>(list_delete_first(sets), [&](const Bitmapset *set) {
        return Term(request, inputs, set).query();
    });
    bool phantoms = list_length(terms) > 1 || optional_table_changed(request);
    return phantoms ? cancel_opposites(union_all(terms)) : first<Query>(terms);
}

// GROUP BY the bytes of the value, which also works for a type that has no equality.
void group_by_image(Select &select, Node *value) {
    TargetEntry *image = add_output(select.query, row_of(value), "image");
    SortGroupClause *clause = makeNode(SortGroupClause);
    clause->tleSortGroupRef = assignSortGroupRef(image, select.query->targetList);
    clause->eqop = record_image_equal;
    clause->sortop = record_image_less;
    select.query->groupClause = lappend(select.query->groupClause, clause);
}

} // namespace

Delta::Delta(const PatchRequest &request, const List *expressions, Select &select)
    : inputs_(columns_in(expressions)),
      source_(select.from(changed_rows(request, inputs_), "delta")) {}

Node *Delta::compute(const Node *expression) const {
    return map_vars(expression, [&](Var *var) { return source_[position_in(inputs_, var)]; });
}

bool removes_rows(const PatchRequest &request) {
    return optional_table_changed(request) ||
           any_of(request.repair.pending, [](const PendingTable &table) { return table.deletes; });
}

Query *cancel_opposites(Query *rows) {
    Select weighed;
    List *values = weighed.from(rows, "signed").all();
    Node *removed = static_cast<Node *>(llast(values));
    int width = list_length(values) - 1;
    values = list_truncate(values, width);
    weighed.returning(values);
    for (int i = 0; i < width; i++) {
        if (equal_is_identical(nth(values, i)))
            weighed.key(nth(values, i));
        else
            group_by_image(weighed, nth(values, i));
    }
    Node *sign = case_when(removed, int4_const(-1), int4_const(1));
    int weight = weighed.column(as_node(aggregate(F_SUM_INT4, sign)));

    Select repeated;
    Source distinct = repeated.from(weighed.query, "weighed");
    Node *copies = call(extension_function("short_series", {INT8OID, INT8OID}),
                        list_of(int8_const(1), call(F_INT8ABS, list_of(distinct[weight]))));
    as<FuncExpr>(copies)->funcretset = true;
    repeated.query->hasTargetSRFs = true;
    repeated.returning(list_truncate(distinct.all(), width));
    repeated.returning(
        list_of(comparison(BTLessStrategyNumber, distinct[weight], int8_const(0)), copies));

    Select result;
    return result.returning(list_truncate(result.from(repeated.query, "net").all(), width + 1));
}

} // namespace mvrewrite
