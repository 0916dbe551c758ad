// What the base will cost at the least, told without planning it. Planning a join, or a table of
// many partitions, takes far longer than answering from a view.
#pragma once

#include "pg/node.h"

extern "C" {
#include "nodes/plannodes.h"
}

namespace mvrewrite {

// What the plan of a view reveals about the rows that the statement needs. All 0 unless it reads
// nothing but the view.
struct ScanProfile {
    double stored_rows;
    double selectivity;
    Cost useful_cost; // less what it spends on rows that it discards, if the base needs all others

    // The view is locked.
    static ScanProfile of(const PlannedStmt *on_view);
};

class BaseFloor {
public:
    // The statement's tables are locked.
    explicit BaseFloor(const Query *statement);

    // From the tables alone. Planning counts unless its result is `reused` many times.
    Cost cost(bool reused) const;
    Cost cost_given(const ScanProfile &view, bool reused) const;

    // Could indexes, or the tables' smallness, make the base a matter of microseconds?
    bool may_be_quick() const;
    // A hash of the tables and the columns that they are searched by.
    uint32 shape() const { return shape_; }

private:
    void add_level(const Query *level, bool is_top);
    void add_table(Oid table, const Bitmapset *steering_columns);

    uint32 shape_ = 0;
    int tables_ = 0;
    double joins_ = 0; // that the planner will try
    double largest_table_rows_ = 0;
    Cost reading_ = 0;               // what no index or pruning can spare
    double partitions_ = 0;          // that cannot be pruned
    double prunable_partitions_ = 0; // that may be
    int pruning_columns_ = 1;        // the filtered columns of their table
};

// Is this plan of the base done sooner than a search for views?
bool is_quick(const PlannedStmt *base);

} // namespace mvrewrite
