// The patch of a view that groups: the groups that the changes touch are merged with them, or, when
// in doubt, computed from the tables.
#include "expr/aggregates.h"
#include "expr/comparison.h"
#include "expr/constraints.h"
#include "expr/evaluate.h"
#include "expr/identity.h"
#include "pg/walk.h"
#include "rewrite/source/delta.h"
#include "rewrite/source/group_merge.h"
#include "rewrite/source/key_match.h"
#include "rewrite/source/seldom.h"

extern "C" {
#include "access/table.h"
#include "storage/bufmgr.h"
}

namespace mvrewrite {
namespace {

// A column that depends on a grouped primary key counts as a key, so that a change to it moves the
// group. The parser also accepts such a column on a table with children, which its key does not
// span.
List *key_columns(const Outline &outline) {
    List *keys = NIL;
    List *seen = NIL;
    for (int column = 1; column <= outline.width(); column++) {
        Node *definition = outline.definition(column);
        auto *var = as<Var>(definition);
        bool dependent = var != nullptr && equal_is_identical(definition) &&
                         !constraints_of(rte_at(outline.query, var->varno)).keys.empty();
        if ((dependent || outline.is_group_key(definition)) && !list_member(seen, definition)) {
            keys = lappend_int(keys, column);
            seen = lappend(seen, definition);
        }
    }
    return keys;
}

// Is grouping the whole view again cheaper than finding the touched groups in it?
bool is_small(const PatchRequest &request) {
    Relation view = table_open(request.view->relid, NoLock);
    double pages = RelationGetNumberOfBlocks(view);
    table_close(view, NoLock);
    double pending = 0;
    for (const PendingTable &table : request.repair.pending)
        pending += table.rows;
    return pages <= 2 + pending / 400;
}

// Without GROUP BY there would be a row for no rows too.
void require_rows(Select &select) {
    if (select.query->groupClause != NIL)
        return;
    select.query->hasAggs = true;
    select.query->havingQual =
        comparison(BTGreaterStrategyNumber, as_node(aggregate(F_COUNT_, nullptr)), int8_const(0));
}

class GroupPatch {
public:
    explicit GroupPatch(const PatchRequest &request)
        : request_(request), outline_(request.outline), keys_(key_columns(outline_)),
          merge_(request, keys_) {
        Facts facts = request.facts();
        for (int i = 0; i < list_length(keys_); i++)
            if (!facts.never_null(outline_.definition(nth_int(keys_, i))))
                nullable_ = bms_add_member(nullable_, i);
        for (int column : each_int(request.columns))
            wanted_ = lappend(wanted_, outline_.definition(column));
        wanted_ = lappend(wanted_, all_true(conjuncts_of(outline_.query->havingQual)));
    }

    Patch build() {
        List *values = mapped(wanted_, [&](Node *wanted) { return merge_.compute(wanted); });
        if (list_member_ptr(values, nullptr)) {
            KeyList touched = replace_touched(pending_groups(list_length(keys_)));
            recompute(touched, false);
            return patch_;
        }
        Node *present = merge_.is_present();
        Node *doubt = merge_.is_in_doubt();
        Query *pending = pending_groups(merge_.parts().size());
        List *conditions = list_of(bool_const(true));
        if (request_.minimal || !is_small(request_)) {
            Select shared;
            pending = shared.returning(shared.from(replace_touched(pending).rows).all());
            conditions = patch_.outdated;
        }
        add_merged(regrouped(pending, conditions), values, present, doubt);
        return patch_;
    }

private:
    // The changes grouped as the view is, with the first `width` parts.
    Query *pending_groups(std::size_t width) const {
        std::span<const Part> parts = merge_.parts().first(width);
        List *inputs = list_copy(wanted_);
        for (const Part &part : parts)
            inputs = lappend(inputs, part.pending);
        Select select;
        Delta delta(request_, inputs, select);
        for (const Part &part : parts) {
            Node *value = delta.compute(part.pending);
            if (part.rows != Part::Rows::All) {
                auto *call = as<Aggref>(value);
                Node *sign =
                    part.rows == Part::Rows::Removed ? delta.removed() : negated(delta.removed());
                call->aggfilter =
                    as_expr(all_true(lcons(sign, conjuncts_of(as_node(call->aggfilter)))));
            }
            select.returning(list_of(value));
        }
        for (Node *filter : each(request_.filters_by(keys_)))
            select.where(delta.compute(filter));
        group_by_keys(select);
        return select.query;
    }

    void group_by_keys(Select &select) const {
        for (int i = 0; i < list_length(keys_); i++)
            group_by(select.query, nth<TargetEntry>(select.query->targetList, i));
        require_rows(select);
    }

    KeyList replace_touched(Query *pending) {
        KeyList touched{share(pending, "pending groups"), nullable_};
        List *stored_keys = request_.stored_columns()[keys_];
        patch_.kept = not_listed(touched, stored_keys);
        patch_.outdated = ways_to_be_listed(touched, stored_keys);
        patch_.shared = list_of(const_cast<CommonTableExpr *>(touched.rows));
        return touched;
    }

    // The pending groups and the stored rows that pass a condition, by key; only keys are selected.
    Select regrouped(Query *pending, const List *conditions) const {
        List *stored_parts = NIL;
        for (const Part &part : merge_.parts())
            stored_parts = lappend(stored_parts, part.stored);
        List *arms = mapped(conditions, [&](Node *condition) {
            return request_.stored(condition).returning(stored_parts);
        });
        Select select;
        Source parts = select.from(union_all(lappend(arms, pending)), "parts");
        select.returning(list_truncate(parts.all(), list_length(keys_)));
        group_by_keys(select);
        return select;
    }

    // `values` end in that of HAVING.
    void add_merged(Select merged, List *values, Node *present, Node *doubt) {
        List *tests = conjuncts_of(present);
        if (doubt != nullptr)
            tests = lappend(tests, negated(doubt));
        Node *settled = all_true(tests);
        Node *having = static_cast<Node *>(llast(values));
        Node *keep = is_true(having) ? settled : case_when(settled, having);
        // An output such as sum / count must not be computed for a group that is gone.
        List *columns = NIL;
        for (int i = 0; i < list_length(request_.columns); i++) {
            Node *value = nth(values, i);
            const Node *definition = nth(wanted_, i);
            auto *call = as<Aggref>(definition);
            bool plain = is<Var>(value) || (call != nullptr && is_true(having) &&
                                            aggregate_kind(call) != AggregateKind::Average);
            columns = lappend_int(columns, merged.column(plain ? value : case_when(keep, value)));
        }
        int keep_column = merged.column(keep);

        Select result;
        Source rows{};
        if (doubt != nullptr) {
            int doubt_column = merged.column(doubt);
            CommonTableExpr *shared = share(merged.query, "merged groups");
            patch_.shared = lappend(patch_.shared, shared);
            rows = result.from(shared);
            recompute({shared, nullable_, doubt_column}, !merge_.doubts_often());
        } else {
            rows = result.from(merged.query, "merged");
        }
        result.where(rows[keep_column]);
        patch_.added = lcons(result.returning(rows[columns]), patch_.added);
    }

    // The planner may test a key before the conditions that keep it from raising an error.
    Node *guarded(Node *key) const {
        bool filtered = outline_.conditions != NIL || outline_.tables.size() > 1;
        return filtered && may_raise(key) ? case_when(all_true(outline_.conditions), key) : key;
    }

    void recompute(const KeyList &groups, bool seldom) {
        List *keys = NIL;
        for (int column : each_int(keys_))
            keys = lappend(keys, guarded(outline_.definition(column)));
        for (Node *condition : each(ways_to_be_listed(groups, keys))) {
            Select select = request_.recomputed(keys != NIL ? condition : nullptr);
            select.where(any_listed(groups));
            if (std::exchange(seldom, true)) // the second way is for NULL keys
                mark_as_seldom_run(rte_at(select.query, 1));
            patch_.added = lappend(patch_.added, select.query);
        }
    }

    const PatchRequest &request_;
    const Outline &outline_;
    List *keys_;
    GroupMerge merge_;
    Bitmapset *nullable_ = nullptr;
    List *wanted_ = NIL; // the definitions of the wanted columns, and HAVING
    Patch patch_;
};

} // namespace

Patch patch_groups(const PatchRequest &request) {
    return GroupPatch(request).build();
}

} // namespace mvrewrite
