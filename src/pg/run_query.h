// Running a Query that we built, and writing rows where SQL may not.
#pragma once

#include "pg/server.h"

extern "C" {
#include "nodes/execnodes.h"
#include "utils/rel.h"
}

namespace mvrewrite {

// The result of a SELECT in the planner's form, under the active snapshot. The caller holds the
// locks on its range table.
Tuplestorestate *run_query(Query *query);

// Inserts rows into a relation and its indexes, with no triggers and no constraints but theirs.
class RowInserter {
public:
    explicit RowInserter(Relation relation);
    void insert(TupleTableSlot *row);
    void close();

private:
    EState *state_;
    ResultRelInfo *target_;
};

} // namespace mvrewrite
