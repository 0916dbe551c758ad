#include <tuple>

#include "catalog/candidates.h"

#include "catalog/enrolment.h"
#include "expr/aggregates.h"
#include "expr/clauses.h"
#include "expr/constraints.h"
#include "flatten/anti_joins.h"
#include "pg/catalog_row.h"
#include "pg/relation_cache.h"
#include "pg/walk.h"

extern "C" {

#include "catalog/pg_index.h"
#include "optimizer/cost.h"
}

namespace mvrewrite {
namespace {

// What a block asks of one of its tables.
struct Demand {
    Oid relation;
    int copies = 0;
    ColumnBits shown = 0;
    ColumnBits read = 0;
    ColumnBits filtered = 0;
};

class Demands {
public:
    Demands(const Block &block, const List *tables) : block_(block), tables_(tables) {
        if (block.joins == nullptr)
            return;
        for (int table : members(block.tables))
            if (Demand *demand = of_entry(table))
                demand->copies++;
        for (Node *condition : each(all_conditions(block.joins))) {
            note(condition, &Demand::filtered);
            // A lossless join may go, and its columns with it.
            if (!is_join_equality(condition) && !tests_padding(block.query, condition, IS_NOT_NULL))
                note(condition, &Demand::shown);
        }
        for (Node *condition : each(block.joins->conditions))
            if (Pin pin = pin_of(block.query, condition); pin.column != 0)
                pins_.push_back(pin);
        note(block.keys, &Demand::shown);
        any_at_level(block.query->targetList, [&](Node *node) {
            // count(key) needs no column.
            if (is<Aggref>(node) && aggregate_kind(as<Aggref>(node)) != AggregateKind::Count &&
                is<Var>(aggregate_argument(as<Aggref>(node))))
                note(aggregate_argument(as<Aggref>(node)), &Demand::read);
            return false;
        });
    }

    const Demand *find(Oid relation) const {
        for (const Demand &demand : demands_)
            if (demand.relation == relation)
                return &demand;
        return nullptr;
    }

    bool admit(const Signature &view) const {
        if (view.nested)
            return true;
        if (!all_of(view.tables(), [&](const Signature::Table &table) { return admit(table); }))
            return false;
        return any_of(view.tables(),
                      [&](const Signature::Table &table) { return find(table.relation); }) &&
               all_of(view.pins, [&](const Pin &own) {
                   auto on_column = [&](const Pin &pin) { return pin.column == own.column; };
                   return !any_of(pins_, on_column) || any_of(pins_, [&](const Pin &pin) {
                       return on_column(pin) && pin.value == own.value;
                   });
               });
    }

    bool filters(const Signature::Origin &origin) const {
        const Demand *demand = find(origin.relation);
        return demand != nullptr && (demand->filtered & signature_bit(origin.column)) != 0;
    }

private:
    // A table that the query lacks can go only if it is padded or joined on a key, and one whose
    // key is among the view's columns can be joined back for the others.
    bool admit(const Signature::Table &table) const {
        const Demand *demand = find(table.relation);
        if (demand == nullptr)
            return table.padded != 0 || list_member_oid(tables_, table.relation) ||
                   has_key_within(table.relation, table.compared);
        return demand->copies != 1 ||
               ((demand->shown & ~(table.outputs | table.compared)) == 0 &&
                (demand->read & ~table.read) == 0) ||
               has_key_within(table.relation, table.outputs);
    }

    bool has_key_within(Oid relation, ColumnBits columns) const {
        if (keys_of_ != relation) { // a thousand views ask about the same table
            RangeTblEntry rte{};
            rte.relid = keys_of_ = relation;
            keys_.clear();
            for (const UniqueKey &key : constraints_of(&rte).keys) {
                ColumnBits &bits = keys_.emplace_back(0);
                for (int column : each_int(key.columns))
                    bits |= signature_bit(column);
            }
        }
        return any_of(keys_, [&](ColumnBits key) { return (key & ~columns) == 0; });
    }

    Demand *of_entry(int index) {
        const RangeTblEntry *rte = rte_at(block_.query, index);
        if (rte->rtekind != RTE_RELATION)
            return nullptr;
        if (const Demand *known = find(rte->relid))
            return const_cast<Demand *>(known);
        return &demands_.emplace_back(Demand{rte->relid});
    }

    void note(const void *tree, ColumnBits Demand::*use) {
        any_var(tree, [&](Var *var) {
            if (Demand *demand = of_entry(var->varno))
                demand->*use |= signature_bit(var->varattno);
            return false;
        });
    }

    const Block &block_;
    const List *tables_; // in its subqueries too
    SmallVector<Demand, 8> demands_;
    SmallVector<Pin, 8> pins_;
    mutable Oid keys_of_ = InvalidOid;
    mutable SmallVector<ColumnBits, 4> keys_;
};

// The view's columns that lead an index. Read from pg_index, since the view is not locked yet.
const List *load_leading_columns(Oid view, MemoryContext home, List *&relations) {
    relations = list_make1_oid(view);
    List *columns = NIL;
    for_each_catalog_row(
        IndexRelationId, IndexIndrelidIndexId, Anum_pg_index_indrelid, view, [&](HeapTuple index) {
            columns = lappend_int(columns, form_of<FormData_pg_index>(index).indkey.values[0]);
        });
    return in_context(home, [&] { return list_copy(columns); });
}

Cost cost_of(double pages, double rows) {
    return pages * seq_page_cost + rows * cpu_tuple_cost;
}

RankedView ranked(Oid view, const Signature &signature, const Demands &demands) {
    static constinit RelationCache<List> leading_columns("mvrewrite view indexes",
                                                         load_leading_columns);
    Cost scan = cost_of(signature.pages, signature.rows);
    // On a view of a page or two an index gains nothing. Column 0 is an expression.
    bool indexed =
        scan > 2 * random_page_cost &&
        any_of(signature.origins(), [&](const auto &origin) { return demands.filters(origin); }) &&
        any_of(each_int(leading_columns.get(view)), [&](int column) {
            return column < 1 || column > signature.column_count ||
                   demands.filters(signature.origins()[column - 1]);
        });
    constexpr double best_selectivity = 0.002;
    return {view, &signature,
            indexed ? std::min(scan, 2 * random_page_cost + scan * best_selectivity) : scan, scan};
}

const bool *load_has_view_of_rows(Oid table, MemoryContext, List *&relations) {
    static const bool yes = true;
    relations = list_make1_oid(table);
    return any_of(views_on(table),
                  [](const Enrolment &enrolment) {
                      return !read_signature(enrolment.signature).needs_grouping;
                  })
               ? &yes
               : nullptr;
}

} // namespace

Vector<RankedView> candidates_for(const Block &block, const List *tables, bool repeats_matter,
                                  bool sift) {
    Vector<RankedView> candidates;
    std::optional<Demands> demands;
    for (int i = 0; i < list_length(tables); i++) {
        for (const Enrolment &enrolment : views_on(nth_oid(tables, i))) {
            const Signature &signature = read_signature(enrolment.signature);
            if (sift && signature.needs_grouping && !block.grouped && repeats_matter)
                continue;
            if (!demands)
                demands.emplace(block, tables);
            bool seen = false;
            for (int earlier = 0; earlier < i && !seen; earlier++)
                seen = any_of(signature.tables(), [&](const auto &table) {
                    return table.relation == nth_oid(tables, earlier);
                });
            if (!seen && (!sift || demands->admit(signature)))
                candidates.push_back(ranked(enrolment.view, signature, *demands));
        }
    }
    std::sort(candidates.begin(), candidates.end(), [](const RankedView &a, const RankedView &b) {
        return std::tie(a.least_cost, a.scan_cost, a.view) <
               std::tie(b.least_cost, b.scan_cost, b.view);
    });
    return candidates;
}

bool has_view_of_rows(Oid table) {
    static constinit RelationCache<bool> cache("mvrewrite views of rows", load_has_view_of_rows);
    return cache.get(table) != nullptr;
}

Cost table_scan_cost(Oid table) {
    constexpr double unknown_rows = 100000;
    const auto *row = cached_row<FormData_pg_class>(RELOID, table);
    return row ? cost_of(std::max(row->relpages, 0),
                         row->reltuples < 0 ? unknown_rows : row->reltuples)
               : 0;
}

} // namespace mvrewrite
