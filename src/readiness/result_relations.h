// What an executor's state tells of the rows that it wrote.
#pragma once

#include "pg/list.h"
#include "readiness/record.h"

extern "C" {
#include "access/sysattr.h"
#include "commands/trigger.h"
#include "executor/executor.h"
}

namespace mvrewrite {

template <class Test>
bool any_result(const EState *executor, const Test &test) {
    for (const List *results :
         {executor->es_opened_result_relations, executor->es_tuple_routing_result_relations})
        for (auto *result : each<ResultRelInfo>(results))
            if (test(result))
                return true;
    return false;
}

// Is the UPDATE all that its statement wrote, and did it move no row, and change only the columns
// that it names?
[[gnu::hot, gnu::noinline]] inline bool is_plain_update(const QueryDesc *query) {
    return !query->plannedstmt->hasModifyingCTE && IsA(query->planstate, ModifyTableState) &&
           castNode(ModifyTableState, query->planstate)->mt_partition_tuple_routing == nullptr &&
           !any_result(query->estate, [](const ResultRelInfo *result) {
               return result->ri_TrigDesc != nullptr && result->ri_TrigDesc->trig_update_before_row;
           });
}

[[gnu::hot, gnu::noinline]] inline ColumnMask updated_columns(ResultRelInfo *result,
                                                              EState *executor) {
    ColumnMask columns = 0;
    for (int column : members(ExecGetUpdatedCols(result, executor)))
        columns |= column_bit(column + FirstLowInvalidHeapAttributeNumber);
    return columns != 0 ? columns : all_columns;
}

// A foreign key's action leaves its triggers to the statement that caused it.
inline bool is_cascade(const QueryDesc *query) {
    return (query->estate->es_top_eflags & EXEC_FLAG_SKIP_TRIGGERS) != 0;
}

// No statement trigger fires if a caller of SPI asked for only the first rows of RETURNING. Under
// the replica role a cascade's rows are taken for replicated ones as well.
inline bool misleads_triggers(const QueryDesc *query) {
    return (IsA(query->planstate, ModifyTableState) &&
            !castNode(ModifyTableState, query->planstate)->mt_done) ||
           (is_cascade(query) && SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA);
}

} // namespace mvrewrite
