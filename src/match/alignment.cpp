#include "match/alignment.h"

#include "block/lossless.h"
#include "expr/aggregates.h"
#include "expr/build.h"
#include "expr/clauses.h"
#include "match/paired_view.h"
#include "match/same_joins.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

class Aligner {
public:
    Aligner(Alignment &alignment, const Pairing &pairing, Mismatch &mismatch, Bitmapset *&blamed)
        : it_(alignment), query_(alignment.request.query), view_(alignment.request.view),
          paired_(pairing), mismatch_(mismatch), blamed_(blamed) {}

    bool run() {
        it_.source = paired_.source();
        it_.range_table = paired_.range_table();
        it_.mapped = paired_.mapped();
        if (!take_view() || !take_query() || !narrow_view())
            return false;
        it_.techniques.add(Technique::outer_join, inner_nests(it_.view_joins) != NIL);
        it_.techniques.add(Technique::padded_source, it_.is_padded());
        it_.techniques.add(Technique::join_back, !bms_is_empty(it_.other_tables()));
        Bitmapset *different =
            first_difference(it_.replaced, it_.view_joins, settled_rows_, it_.range_table);
        return different == nullptr || fail(Obstacle::JoinsDiffer, different);
    }

private:
    bool fail(Obstacle obstacle, const Bitmapset *tables) {
        blamed_ = bms_intersect(tables, it_.mapped);
        mismatch_ = {obstacle, NIL, it_.table_name(bms_prev_member(tables, -1))};
        return false;
    }

    bool take_view() {
        auto renumber = [&](Node *expression) { return paired_.renumbered(expression); };
        it_.view_joins = copy_nest(
            view_.block.joins, [&](int table) { return paired_.number(table); }, renumber);
        it_.stored_joins = copy_nest(it_.view_joins);
        LosslessJoins lossless(it_.view_joins, it_.range_table, it_.guards);
        if (Bitmapset *extra = bms_difference(all_tables(it_.view_joins), it_.mapped);
            !bms_is_empty(extra)) {
            extra = lossless.drop(extra);
            it_.has_repeats = !bms_is_empty(extra) && ignores_repeats(it_.request);
            if (extra = it_.has_repeats ? lossless.drop(extra, false) : extra; !bms_is_empty(extra))
                return fail(Obstacle::ExtraTable, extra);
            it_.techniques.add(Technique::drop_lossless_join);
        }
        lossless.tighten(it_.mapped, false);

        auto translate = [&](Node *expression) {
            return lossless.without_dropped_keys(renumber(expression));
        };
        it_.view_keys = mapped(view_.block.keys, translate);
        it_.view_having = translate(view_.query->havingQual);
        for (auto *output : each<TargetEntry>(view_.query->targetList))
            if (!output->resjunk)
                it_.columns.push_back({unpinned(translate(as_node(output->expr))),
                                       source_column(view_, output->resno, it_.source)});
        return true;
    }

    // Of `SELECT a ... WHERE a = 1` the analysis has left the 1. A remainder needs the column.
    Node *unpinned(Node *definition) {
        if (!is<Const>(definition) || view_.query->groupingSets ||
            (view_.block.grouped && !it_.view_keys))
            return definition;
        Equivalences classes(it_.view_joins->conditions);
        for (Node *member : each(classes.class_of(definition))) {
            if (is<Var>(member)) {
                it_.view_keys =
                    view_.block.grouped ? list_append_unique(it_.view_keys, member) : NIL;
                return member;
            }
        }
        return definition;
    }

    bool take_query() {
        Nest *joins = copy_nest(query_.joins);
        LosslessJoins lossless(joins, it_.range_table, it_.guards);
        if (Bitmapset *idle = bms_difference(query_.tables, it_.mapped); !bms_is_empty(idle)) {
            Query *rest = flat_copy(query_.query);
            rest->jointree = nullptr;
            idle = bms_del_members(idle, tables_in(rest));
            it_.techniques.add(Technique::drop_lossless_join,
                               !bms_equal(lossless.drop(idle), idle));
        }
        // The query's filter may tighten only what is an inner join in the view already.
        lossless.tighten(it_.mapped, false);
        lossless.tighten(it_.view_joins->tables, true);
        it_.whole = joins;
        it_.joins = copy_nest(joins);
        return place_source(it_.joins, {});
    }

    // Undoes normalise() for a left join that the view holds together with a padded table.
    void gather_mapped_nests(Nest *nest) const {
        bool holds_a_full_join = any_of(each<FullJoin>(nest->full_joins), [&](FullJoin *full) {
            return bms_is_subset(all_tables(full), it_.mapped);
        });
        if (holds_a_full_join || bms_overlap(nest->tables, it_.mapped))
            return;
        for (Nest *host : each<Nest>(inner_nests(nest))) {
            if (!bms_overlap(host->tables, it_.mapped))
                continue;
            for (Nest *padded : each<Nest>(list_copy(nest->padded))) {
                Bitmapset *hosted = all_tables(host);
                Bitmapset *own = all_tables(padded);
                if (padded != host && bms_is_subset(own, it_.mapped) &&
                    rejects_padding(padded->conditions, hosted) &&
                    bms_is_subset(tables_in(all_conditions(padded)), bms_union(hosted, own))) {
                    nest->padded = list_delete_ptr(nest->padded, padded);
                    host->padded = lappend(host->padded, padded);
                }
            }
            return;
        }
    }

    // Goes down to the innermost nest that holds all mapped tables, and takes them out of it.
    bool place_source(Nest *nest, const Rows &above) {
        check_stack_depth();
        gather_mapped_nests(nest);
        for (Nest *inner : each<Nest>(inner_nests(nest)))
            if (bms_is_subset(it_.mapped, all_tables(inner)))
                return place_source(inner, list_member_ptr(nest->padded, inner)
                                               ? above.settled_by(nest, it_.range_table)
                                               : Rows());
        it_.rows = above.with(nest, it_.range_table);
        if (inner_nests(nest) != NIL)
            settled_rows_ = above.settled_by(nest, it_.range_table);

        it_.home = nest;
        Nest *taken = it_.replaced = make<Nest>(bms_intersect(nest->tables, it_.mapped));
        taken->full_joins = filtered<FullJoin>(nest->full_joins, [&](FullJoin *join) {
            return bms_is_subset(all_tables(join), it_.mapped);
        });
        taken->padded = filtered<Nest>(nest->padded, [&](Nest *padded) {
            return bms_is_subset(bms_join(all_tables(padded), tables_in(all_conditions(padded))),
                                 it_.mapped);
        });
        if (Bitmapset *stuck = bms_difference(it_.mapped, all_tables(taken)); !bms_is_empty(stuck))
            return fail(Obstacle::JoinsDiffer, stuck);
        if (bms_is_empty(taken->tables) && taken->full_joins == NIL)
            return fail(Obstacle::JoinsDiffer, it_.mapped);
        nest->tables = bms_add_member(bms_difference(nest->tables, it_.mapped), it_.source);
        nest->full_joins = list_difference_ptr(nest->full_joins, taken->full_joins);
        nest->padded = list_difference_ptr(nest->padded, taken->padded);
        return true;
    }

    // a JOIN b  =  a LEFT JOIN b WHERE b.x IS NOT NULL, if b.x is never NULL in the rows wanted.
    // A column that may be NULL by itself cannot tell a padded row from a real one.
    bool narrow_view() {
        for (;;) {
            Bitmapset *padded = bms_difference(it_.replaced->tables, it_.view_joins->tables);
            if (bms_is_empty(padded))
                return all_of(each<FullJoin>(it_.replaced->full_joins), [&](FullJoin *full) {
                    return partner(it_.view_joins->full_joins, full) != nullptr || require(full);
                });
            if (!any_of(it_.columns,
                        [&](const ViewColumn &column) { return try_witness(column, padded); }))
                return lacks_witness(padded);
            it_.techniques.add(Technique::narrow_outer_join);
        }
    }

    bool lacks_witness(const Bitmapset *padded) {
        fail(Obstacle::NoWitness, padded);
        any_var(it_.rows.conditions(), [&](Var *var) {
            if (bms_is_member(var->varno, padded) && var->varlevelsup == 0 &&
                it_.rows.never_null(as_node(var)))
                mismatch_.subjects = list_of(var);
            return mismatch_.subjects != NIL;
        });
        return false;
    }

    bool can_witness(const ViewColumn &column, const Bitmapset *padded, const Rows &present) const {
        Node *definition = column.definition;
        return bms_overlap(tables_in(definition), padded) &&
               !contain_aggs_of_level(definition, 0) && !contain_windowfuncs(definition) &&
               (!view_.query->groupingSets || list_member(it_.view_keys, definition)) &&
               present.never_null(definition);
    }

    bool try_witness(const ViewColumn &column, const Bitmapset *padded) {
        if (!can_witness(column, padded, it_.rows))
            return false;
        Nest *narrowed = copy_nest(it_.view_joins);
        narrowed->conditions =
            lappend(narrowed->conditions, null_test(IS_NOT_NULL, column.definition));
        normalise(narrowed);
        if (!bms_overlap(narrowed->tables, padded))
            return false;
        it_.view_joins = narrowed;
        it_.witnesses = lappend(it_.witnesses, null_test(IS_NOT_NULL, column.value));
        return true;
    }

    // A row comes from a full join if either side is there.
    bool require(const FullJoin *full) {
        List *tests = NIL;
        List *values = NIL;
        for (const Nest *side : full->sides) {
            Rows present = Rows().settled_by(side, it_.range_table);
            auto column = std::find_if(it_.columns.begin(), it_.columns.end(),
                                       [&](const ViewColumn &candidate) {
                                           return is<Var>(candidate.definition) &&
                                                  can_witness(candidate, side->tables, present);
                                       });
            if (column == it_.columns.end())
                return fail(Obstacle::NoWitness, all_tables(side));
            tests = lappend(tests, null_test(IS_NOT_NULL, column->definition));
            values = lappend(values, null_test(IS_NOT_NULL, column->value));
        }
        Node *either = any_true(tests);
        it_.view_joins->conditions = lappend(it_.view_joins->conditions, either);
        normalise(it_.view_joins);
        it_.view_joins->conditions = list_delete_ptr(it_.view_joins->conditions, either);
        it_.witnesses = lappend(it_.witnesses, any_true(values));
        it_.techniques.add(Technique::narrow_outer_join);
        return true;
    }

    Alignment &it_;
    const Block &query_;
    const Definition &view_;
    PairedView paired_;
    Rows settled_rows_; // of the home nest
    Mismatch &mismatch_;
    Bitmapset *&blamed_;
};

} // namespace

bool Alignment::reads_mapped(const void *tree) const {
    return any_var(tree, [&](Var *var) { return bms_is_member(var->varno, mapped); });
}

const char *Alignment::table_name(int table) const {
    const auto *rte = nth<RangeTblEntry>(range_table, table - 1);
    const char *name = rte->rtekind == RTE_RELATION ? get_rel_name(rte->relid) : nullptr;
    return quote_identifier(name != nullptr ? name : rte->eref->aliasname);
}

bool ignores_repeats(const MatchRequest &request) {
    const Query *query = request.query.query;
    if (!request.query.grouped)
        return !request.repeats_matter && !query->hasWindowFuncs && !query->limitOffset &&
               !query->limitCount && !query->hasDistinctOn;
    return !any_node(list_of(query->targetList, query->havingQual), [](Node *node) {
        auto *call = as<Aggref>(node);
        return call && call->aggdistinct == NIL && aggregate_kind(call) != AggregateKind::Extreme;
    });
}

bool align(Alignment &alignment, const Pairing &pairing, Mismatch &mismatch, Bitmapset *&blamed) {
    return Aligner(alignment, pairing, mismatch, blamed).run();
}

} // namespace mvrewrite
