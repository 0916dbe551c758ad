#include "oneof/base_floor.h"

#include "expr/aggregates.h"
#include "pg/normal_form.h"
#include "pg/plan_tree.h"
#include "pg/walk.h"

extern "C" {
#include "access/relation.h"
#include "catalog/pg_index.h"
#include "common/hashfn.h"
#include "optimizer/plancat.h"
#include "partitioning/partdesc.h"
#include "utils/partcache.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

// The time that planning takes, as a number of operator evaluations.
constexpr double operators_per_join = 4000;
constexpr double operators_per_partition = 1200;
constexpr int max_joined_tables = 8; // the default join_collapse_limit
// A search for views takes as long as fetching this many rows.
constexpr double rows_per_search = 200;

bool only_extrema(const List *outputs) {
    return !any_at_level(outputs, [](Node *node) {
        const auto *call = as<Aggref>(node);
        return call != nullptr && !is_extremum(call->aggfnoid);
    });
}

bool may_stop_early(const Query *level) {
    return level->limitCount != nullptr ||
           (level->hasAggs && level->groupClause == NIL && only_extrema(level->targetList));
}

bool index_may_help(Oid index, const Bitmapset *columns) {
    HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
    if (!HeapTupleIsValid(tuple))
        return false;
    const auto *form = reinterpret_cast<Form_pg_index>(GETSTRUCT(tuple));
    bool helps = !heap_attisnull(tuple, Anum_pg_index_indpred, nullptr) ||
                 any_of(std::span(form->indkey.values, form->indnkeyatts), [&](int16 column) {
                     return column == 0 || bms_is_member(column, columns);
                 });
    ReleaseSysCache(tuple);
    return helps;
}

bool may_be_pruned(Relation table, const Bitmapset *columns) {
    const PartitionKeyData *key = RelationGetPartitionKey(table);
    return any_of(std::span(key->partattrs, key->partnatts),
                  [&](int16 column) { return column == 0 || bms_is_member(column, columns); });
}

double rows_of(Relation relation) {
    double rows = relation->rd_rel->reltuples;
    if (rows <= 0 && RELKIND_HAS_STORAGE(relation->rd_rel->relkind)) {
        BlockNumber pages = 0;
        double visible = 0;
        estimate_rel_size(relation, nullptr, &pages, &rows, &visible);
    }
    return std::max(rows, 1.0);
}

// The share of the rows that the scan fetches which it also returns.
double yield_of(const Scan *scan, double stored_rows) {
    const Plan &plan = scan->plan;
    if (plan.qual == NIL)
        return 1;
    if (IsA(scan, SeqScan))
        return std::min(plan.plan_rows / stored_rows, 1.0);
    if (IsA(scan, BitmapHeapScan))
        return plan.plan_rows / plan.lefttree->plan_rows;
    // An index scan does not say how many it fetches, but its cost sets a limit.
    Cost per_row = cpu_tuple_cost + cpu_index_tuple_cost + 2 * cpu_operator_cost;
    return std::min(plan.plan_rows * per_row / plan.total_cost, 1.0);
}

// Must the base see every row that the plan's scan stands for?
bool needs_every_row(const Plan *plan) {
    for (; plan != nullptr; plan = only_input(plan))
        if (IsA(plan, Limit) || plan->initPlan != NIL ||
            (IsA(plan, Agg) && reinterpret_cast<const Agg *>(plan)->aggstrategy == AGG_PLAIN &&
             only_extrema(plan->targetlist)))
            return false;
    return true;
}

} // namespace

ScanProfile ScanProfile::of(const PlannedStmt *on_view) {
    const Plan *top = on_view->planTree;
    const Scan *scan = only_scan(top);
    if (scan == nullptr)
        return {};
    Relation view = relation_open(rt_fetch(scan->scanrelid, on_view->rtable)->relid, NoLock);
    double rows = rows_of(view);
    relation_close(view, NoLock);
    Cost wasted = scan->plan.total_cost * (1 - yield_of(scan, rows));
    return {rows, std::min(scan->plan.plan_rows / rows, 1.0),
            needs_every_row(top) ? top->total_cost - wasted : 0};
}

BaseFloor::BaseFloor(const Query *statement) {
    for_each_level(const_cast<Query *>(statement),
                   [&](Query *level) { add_level(level, level == statement); });
    // Nothing need be read to its end for the first few rows.
    if (statement->limitCount != nullptr && statement->sortClause == NIL && !is_grouped(statement))
        reading_ = 0;
}

void BaseFloor::add_level(const Query *level, bool is_top) {
    // The columns by which the planner could avoid reading rows. A subquery may be handed
    // conditions on any of its outputs.
    Vector<Bitmapset *> steering(list_length(level->rtable) + 1);
    const void *scope = level;
    if (is_top && !may_stop_early(level))
        scope = level->jointree;
    any_var(scope, [&](Var *var) {
        if (var->varattno > 0)
            steering[var->varno] = bms_add_member(steering[var->varno], var->varattno);
        return false;
    });

    Cost before = reading_;
    int tables_before = tables_;
    for (int index = 1; const auto *rte : each<RangeTblEntry>(level->rtable)) {
        if (rte->rtekind == RTE_RELATION && rte->relkind != RELKIND_VIEW && rte->inFromCl)
            add_table(rte->relid, steering[index]);
        index++;
    }
    joins_ += std::exp2(std::clamp(tables_ - tables_before, 1, max_joined_tables) - 1) - 1;
    if (!is_top && !is_grouped(level) && level->limitCount != nullptr)
        reading_ = before;
}

void BaseFloor::add_table(Oid table, const Bitmapset *steering_columns) {
    Relation relation = relation_open(table, NoLock);
    double rows = rows_of(relation);
    shape_ = hash_combine(shape_, hash_combine(table, bms_hash_value(steering_columns)));
    tables_++;
    largest_table_rows_ = std::max(largest_table_rows_, rows);
    if (relation->rd_rel->relkind == RELKIND_PARTITIONED_TABLE) {
        int count = RelationGetPartitionDesc(relation, true)->nparts;
        bool prunable = may_be_pruned(relation, steering_columns);
        (prunable ? prunable_partitions_ : partitions_) += count;
        if (prunable)
            pruning_columns_ = std::max(pruning_columns_, bms_num_members(steering_columns));
    } else if (any_of(each_oid(RelationGetIndexList(relation)),
                      [&](Oid index) { return index_may_help(index, steering_columns); })) {
        reading_ += std::min(random_page_cost, relation->rd_rel->relpages * seq_page_cost);
    } else {
        reading_ += rows * cpu_tuple_cost;
    }
    relation_close(relation, NoLock);
}

// Partitions are paid for at every execution, since a cached plan locks them all.
Cost BaseFloor::cost(bool reused) const {
    double operators = partitions_ * operators_per_partition;
    if (!reused)
        operators += (std::max(joins_, tables_ - 1.0) + (prunable_partitions_ > 0 ? 2 : 0)) *
                     operators_per_join;
    return reading_ + operators * cpu_operator_cost;
}

// Each row that a view's scan returns stands for rows that the base has to fetch and join. So the
// base can undercut the view only by the effort that the scan wastes on rows that it discards.
Cost BaseFloor::cost_given(const ScanProfile &view, bool reused) const {
    if (view.stored_rows == 0)
        return cost(reused);
    double unpruned = prunable_partitions_ * std::pow(view.selectivity, 1.0 / pruning_columns_);
    Cost planning = unpruned * operators_per_partition * cpu_operator_cost;
    double advantage = std::min(largest_table_rows_ / view.stored_rows / 2, 1.25) * tables_;
    return cost(reused) + planning + std::max(view.useful_cost * advantage - reading_, 0.0);
}

bool BaseFloor::may_be_quick() const {
    return partitions_ + prunable_partitions_ == 0 &&
           reading_ <= rows_per_search * cpu_tuple_cost + tables_ * random_page_cost;
}

bool is_quick(const PlannedStmt *base) {
    const Plan *top = base->planTree;
    const Scan *scan = only_scan(top);
    // The planner prices each row that an index finds as a read from disk.
    if (scan != nullptr && !IsA(scan, SeqScan) && base->subplans == NIL)
        return scan->plan.plan_rows <= rows_per_search &&
               top->total_cost <= (scan->plan.plan_rows + 4) * random_page_cost;
    return top->total_cost <= 4 * random_page_cost;
}

} // namespace mvrewrite
