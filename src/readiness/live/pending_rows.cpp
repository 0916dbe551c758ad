#include "readiness/live/pending_rows.h"

#include "expr/build.h"
#include "readiness/live/capture_triggers.h"
#include "readiness/live/functions.h"
#include "readiness/live/pending_log.h"

extern "C" {
#include "common/hashfn.h"
#include "funcapi.h"
#include "nodes/execnodes.h"
#include "nodes/supportnodes.h"
#include "utils/tuplestore.h"
}

namespace mvrewrite {
namespace {

enum Argument { Seal, View, Table, Columns, Inherits, Deletes, Padding, Expected };

// SQL can pass NULL as an internal argument, but cannot give it a type modifier.
constexpr int32 seal_typmod = 1;

// How many more times a row was inserted than deleted.
struct Tally {
    Bytes row;
    int weight;
    uint32 hash;
    char status;
};

#define SH_PREFIX tallies
#define SH_ELEMENT_TYPE Tally
#define SH_KEY_TYPE Bytes
#define SH_KEY row
#define SH_HASH_KEY(table, key)                                                                    \
    hash_bytes(reinterpret_cast<const unsigned char *>((key).data()),                              \
               static_cast<int>((key).size()))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE [[maybe_unused]] static inline
#define SH_DECLARE
#define SH_DEFINE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wclass-memaccess"
#include "lib/simplehash.h"
#pragma GCC diagnostic pop

class Scan {
public:
    explicit Scan(FunctionCallInfo fcinfo)
        : result_(reinterpret_cast<ReturnSetInfo *>(fcinfo->resultinfo)),
          view_(PG_GETARG_OID(View)), table_(PG_GETARG_OID(Table)),
          inherits_(PG_GETARG_BOOL(Inherits)), padding_(PG_GETARG_BOOL(Padding)),
          columns_(reinterpret_cast<int2vector *>(PG_GETARG_POINTER(Columns))),
          width_(columns_->dim1), positions_(width_), values_(width_ + 2), nulls_(width_ + 2),
          scratch_(
              AllocSetContextCreate(CurrentMemoryContext, "pending row", ALLOCSET_DEFAULT_SIZES)) {
        if (PG_GETARG_BOOL(Deletes))
            tallies_ = tallies_create(CurrentMemoryContext, PG_GETARG_INT32(Expected) * 2, nullptr);
        initStringInfo(&row_);
    }

    void run() {
        Snapshot snapshot = result_->econtext->ecxt_estate->es_snapshot;
        const RefreshRecord *record = find_record(view_, snapshot);
        if (record == nullptr)
            elog(ERROR, "live view %u has no refresh record", view_);
        for_each_pending_batch(*record, snapshot, [&](Oid leaf, Bytes batch) {
            if (inherits_ ? is_leaf_of(*record, leaf, table_) : leaf == table_)
                read_batch(leaf, BatchReader(batch));
        });
        if (tallies_ == nullptr)
            return;
        tallies_iterator position;
        tallies_start_iterate(tallies_, &position);
        while (const Tally *tally = tallies_iterate(tallies_, &position))
            for (int i = 0; i < std::abs(tally->weight); i++)
                emit(tally->row, tally->weight < 0);
    }

private:
    void read_batch(Oid leaf, BatchReader batch) {
        for (int i = 0; i < width_; i++) {
            positions_[i] = batch.position_of(column_in(leaf, table_, columns_->values[i]));
            if (positions_[i] < 0)
                elog(ERROR, "rows logged for live view %u lack a column", view_);
        }
        adjacent_ = width_ > 0 && std::ranges::adjacent_find(positions_, [](int a, int b) {
                                      return b != a + 1;
                                  }) == positions_.end();
        logged_.resize(batch.width());
        while (!batch.at_end()) {
            CHECK_FOR_INTERRUPTS();
            bool deleted = batch.read_row({logged_.data(), logged_.size()});
            add(wanted_values(), deleted);
        }
    }

    // Often they stand together in the batch already.
    Bytes wanted_values() {
        if (adjacent_) {
            Bytes last = logged_[positions_.back()];
            return {logged_[positions_.front()].data(), last.data() + last.size()};
        }
        row_.len = 0;
        for (int position : positions_)
            appendBinaryStringInfoNT(&row_, logged_[position].data(),
                                     static_cast<int>(logged_[position].size()));
        return {row_.data, static_cast<Size>(row_.len)};
    }

    void add(Bytes row, bool deleted) {
        if (tallies_ == nullptr)
            return emit(row, deleted);
        bool found = false;
        Tally *tally = tallies_insert(tallies_, row, &found);
        if (!found) {
            tally->row = {static_cast<char *>(memcpy(palloc(row.size()), row.data(), row.size())),
                          row.size()};
            tally->weight = 0;
        }
        tally->weight += deleted ? -1 : 1;
    }

    void emit(Bytes row, bool deleted) {
        TupleDesc types = result_->setDesc;
        in_context(scratch_, [&] {
            for (int i = 0; i < width_; i++)
                values_[i] = decode_value(take_value(row), TupleDescAttr(types, i), &nulls_[i]);
        });
        for (int padded = 0; padded <= static_cast<int>(padding_); padded++) {
            values_[width_] = BoolGetDatum(deleted != (padded != 0));
            values_[width_ + 1] = BoolGetDatum(padded != 0);
            tuplestore_putvalues(result_->setResult, types, values_.data(), nulls_.data());
        }
        if (++emitted_ % 16 == 0)
            MemoryContextReset(scratch_);
    }

    ReturnSetInfo *result_;
    Oid view_;
    Oid table_;
    bool inherits_;
    bool padding_;
    const int2vector *columns_;
    int width_;
    Vector<int> positions_; // of the wanted columns in the current batch
    bool adjacent_ = false;
    Vector<Bytes> logged_;
    Vector<Datum> values_;
    Vector<bool> nulls_;
    MemoryContext scratch_;
    int emitted_ = 0;
    StringInfoData row_;
    tallies_hash *tallies_ = nullptr;
};

double expected_rows(const Node *node) {
    auto *call = as<FuncExpr>(node);
    auto *expected = call != nullptr ? as<Const>(nth(call->args, Expected)) : nullptr;
    return expected != nullptr ? DatumGetInt32(expected->constvalue) : 1;
}

Node *relation_const(Oid relation) {
    return as_node(makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid), ObjectIdGetDatum(relation),
                             false, true));
}

} // namespace

RangeTblEntry *pending_rows_rte(const PendingScan &scan) {
    RangeTblFunction *function = makeNode(RangeTblFunction);
    auto add_column = [&](const char *name, const Node *model) {
        function->funccolnames = lappend(function->funccolnames, makeString(pstrdup(name)));
        function->funccoltypes = lappend_oid(function->funccoltypes, exprType(model));
        function->funccoltypmods = lappend_int(function->funccoltypmods, exprTypmod(model));
        function->funccolcollations =
            lappend_oid(function->funccolcollations, exprCollation(model));
        function->funccolcount++;
    };
    Vector<int16> numbers;
    for (const Var *column : each<Var>(scan.columns)) {
        numbers.push_back(column->varattno);
        add_column(get_attname(scan.changes.table, column->varattno, false), as_node(column));
    }
    add_column("is deleted", bool_const(false));
    add_column("is padding", bool_const(false));

    int2vector *columns = buildint2vector(numbers.data(), static_cast<int>(numbers.size()));
    List *arguments = list_of(
        makeNullConst(INTERNALOID, seal_typmod, InvalidOid), relation_const(scan.view),
        relation_const(scan.changes.table),
        makeConst(INT2VECTOROID, -1, InvalidOid, -1, PointerGetDatum(columns), false, false),
        bool_const(scan.inherits), bool_const(scan.changes.deletes), bool_const(scan.with_padding),
        int4_const(scan.changes.rows));
    function->funcexpr =
        call(live_function("pending_rows", {INTERNALOID, REGCLASSOID, REGCLASSOID, INT2VECTOROID,
                                            BOOLOID, BOOLOID, BOOLOID, INT4OID}),
             arguments);
    as<FuncExpr>(function->funcexpr)->funcretset = true;

    RangeTblEntry *rte = makeNode(RangeTblEntry);
    rte->rtekind = RTE_FUNCTION;
    rte->functions = list_of(function);
    rte->eref =
        makeAlias(psprintf("pending %s", get_rel_name(scan.changes.table)), function->funccolnames);
    rte->inFromCl = true;
    return rte;
}

void scan_pending_rows(FunctionCallInfo call) {
    auto *expression = as<FuncExpr>(call->flinfo->fn_expr);
    auto *seal = expression != nullptr ? as<Const>(nth(expression->args, Seal)) : nullptr;
    if (seal == nullptr || seal->consttypmod != seal_typmod)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("mvrewrite.pending_rows cannot be called from SQL"));
    InitMaterializedSRF(call, MAT_SRF_USE_EXPECTED_DESC);
    Scan(call).run();
}

Node *estimate_pending_rows(Node *request) {
    if (IsA(request, SupportRequestRows)) {
        auto *rows = castNode(SupportRequestRows, request);
        rows->rows = expected_rows(rows->node);
    } else if (IsA(request, SupportRequestCost)) {
        auto *cost = castNode(SupportRequestCost, request);
        cost->startup = 0;
        cost->per_tuple = 2 * cpu_tuple_cost * expected_rows(cost->node);
    } else {
        return nullptr;
    }
    return request;
}

} // namespace mvrewrite
