#include "readiness/live/net_rows.h"

#include "readiness/live/capture_triggers.h"
#include "readiness/live/pending_log.h"
#include "readiness/live/pending_rows.h"

extern "C" {
#include "common/hashfn.h"
}

namespace mvrewrite {
namespace {

// Of the deleted rows with these values.
struct Tally {
    Bytes row;
    int unpaired;
    int paired; // with an inserted row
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

void read_batch(const NetRequest &request, Oid leaf, Bytes batch, Vector<NetRow> &rows) {
    BatchReader reader(batch);
    SmallVector<int, 16> positions;
    for (AttrNumber column : request.columns) {
        positions.push_back(reader.position_of(column_in(leaf, request.table, column)));
        if (positions.back() < 0)
            elog(ERROR, "rows logged for live view %u lack a column", request.view);
    }
    SmallVector<Bytes, 16> logged(reader.width());
    auto *end = static_cast<char *>(MemoryContextAllocHuge(CurrentMemoryContext, batch.size()));
    while (!reader.at_end()) {
        CHECK_FOR_INTERRUPTS();
        bool deleted = reader.read_row({logged.data(), logged.size()});
        const char *start = end;
        for (int position : positions)
            end = std::ranges::copy(logged[position], end).out;
        rows.push_back({start, static_cast<uint32>(end - start), deleted});
    }
}

// Only the deleted rows are hashed, since most changes are inserts.
void drop_opposites(Vector<NetRow> &rows) {
    auto deletions = static_cast<uint32>(std::ranges::count(rows, true, &NetRow::deleted));
    if (deletions == 0 || deletions == rows.size())
        return;
    tallies_hash *tallies = tallies_create(CurrentMemoryContext, deletions, nullptr);
    for (const NetRow &row : rows) {
        bool found = true;
        Tally *tally = row.deleted ? tallies_insert(tallies, row.values(), &found) : nullptr;
        if (!found)
            tally->unpaired = tally->paired = 0;
        if (tally != nullptr)
            tally->unpaired++;
    }
    auto pairs_up = [&](const NetRow &row) {
        Tally *tally = row.deleted ? nullptr : tallies_lookup(tallies, row.values());
        if (tally == nullptr || tally->unpaired == 0)
            return false;
        tally->unpaired--;
        tally->paired++;
        return true;
    };
    auto is_paired = [&](const NetRow &row) {
        return row.deleted && tallies_lookup(tallies, row.values())->paired-- > 0;
    };
    rows.erase(std::remove_if(rows.begin(), rows.end(), pairs_up), rows.end());
    rows.erase(std::remove_if(rows.begin(), rows.end(), is_paired), rows.end());
    tallies_destroy(tallies);
}

} // namespace

Vector<NetRow> net_rows(const NetRequest &request, Snapshot snapshot) {
    const RefreshRecord *record = find_record(request.view, snapshot);
    if (record == nullptr)
        elog(ERROR, "live view %u has no refresh record", request.view);
    Vector<NetRow> rows;
    rows.reserve(request.expected_rows);
    for_each_pending_batch(*record, snapshot, [&](Oid leaf, Bytes batch) {
        if (request.inherits ? is_leaf_of(*record, leaf, request.table) : leaf == request.table)
            read_batch(request, leaf, batch, rows);
    });
    drop_opposites(rows);
    return rows;
}

} // namespace mvrewrite
