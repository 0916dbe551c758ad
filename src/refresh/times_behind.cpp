#include "refresh/times_behind.h"

#include "catalog/definition.h"
#include "expr/build.h"
#include "expr/time/reading.h"
#include "pg/normal_form.h"
#include "pg/run_query.h"

extern "C" {
#include "executor/executor.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// SELECT min(column), max(column) FROM table
Query *extremes_query(const RangeTblEntry *table, const Var *column, Oid owner) {
    Query *query = empty_select();
    RangeTblEntry *scanned = relation_rte(table->relid, owner);
    scanned->inh = table->inh;
    int index = add_rte(query, scanned);
    query->jointree->fromlist = list_of(rte_reference(index));
    query->hasAggs = true;

    Oid type = column->vartype;
    auto functions = type == DATEOID ? std::array<Oid, 2>{F_MIN_DATE, F_MAX_DATE}
                     : type == TIMESTAMPOID
                         ? std::array<Oid, 2>{F_MIN_TIMESTAMP, F_MAX_TIMESTAMP}
                         : std::array<Oid, 2>{F_MIN_TIMESTAMPTZ, F_MAX_TIMESTAMPTZ};
    for (Oid function : functions) {
        Var *time = makeVar(index, column->varattno, type, column->vartypmod, InvalidOid, 0);
        add_output(query, as_node(aggregate(function, as_node(time))));
    }
    to_planner_form(query);
    return query;
}

TimeRange range_of(Query *extremes, Oid type, Snapshot snapshot) {
    TupleTableSlot *row =
        MakeSingleTupleTableSlot(ExecTypeFromTL(extremes->targetList), &TTSOpsMinimalTuple);
    PushActiveSnapshot(snapshot);
    Tuplestorestate *rows = run_query(extremes);
    PopActiveSnapshot();

    TimeRange range{DT_NOEND, DT_NOBEGIN};
    if (tuplestore_gettupleslot(rows, true, false, row) && !slot_attisnull(row, 2))
        range = {chrono::time_of(row->tts_values[0], type),
                 chrono::time_of(row->tts_values[1], type)};
    ExecDropSingleTupleTableSlot(row);
    tuplestore_end(rows);
    return range;
}

} // namespace

void record_times_behind(RefreshRecord &record, Snapshot snapshot) {
    const Definition *definition = definition_of(record.view);
    if (definition == nullptr || record.fill != Fill::Exact)
        return;
    const Var *measured = nullptr;
    TimeRange range{};
    for (auto *output : each<TargetEntry>(definition->query->targetList)) {
        auto *column = output->resjunk ? nullptr : as<Var>(time_behind(as_node(output->expr)));
        const RangeTblEntry *table = column ? rte_at(definition->query, column->varno) : nullptr;
        if (table == nullptr || table->rtekind != RTE_RELATION)
            continue;
        if (!equal(std::exchange(measured, column), column))
            range = range_of(extremes_query(table, column, definition->owner), column->vartype,
                             snapshot);
        record.time_ranges.push_back({static_cast<AttrNumber>(-output->resno), range});
    }
}

} // namespace mvrewrite
