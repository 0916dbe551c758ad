#include "readiness/live/net_rows.h"

#include "readiness/live/capture_triggers.h"
#include "readiness/live/pending_log.h"
#include "readiness/live/pending_rows.h"

extern "C" {
#include "common/hashfn.h"
}

namespace mvrewrite {
namespace {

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

class Tallies {
public:
    explicit Tallies(const NetRequest &request)
        : request_(request), positions_(request.columns.size()),
          table_(tallies_create(CurrentMemoryContext, request.expected_rows, nullptr)) {
        initStringInfo(&row_);
    }

    void add_batch(Oid leaf, BatchReader batch) {
        for (std::size_t i = 0; i < positions_.size(); i++) {
            positions_[i] = batch.position_of(column_in(leaf, request_.table, request_.columns[i]));
            if (positions_[i] < 0)
                elog(ERROR, "rows logged for live view %u lack a column", request_.view);
        }
        auto apart = [](int position, int next) { return next != position + 1; };
        adjacent_ = !positions_.empty() &&
                    std::ranges::adjacent_find(positions_, apart) == positions_.end();
        logged_.resize(batch.width());
        while (!batch.at_end()) {
            CHECK_FOR_INTERRUPTS();
            bool deleted = batch.read_row({logged_.data(), logged_.size()});
            tally_of(wanted_values()).weight += deleted ? -1 : 1;
        }
    }

    Vector<NetRow> finish() {
        Vector<NetRow> rows;
        rows.reserve(table_->members);
        tallies_iterator position;
        tallies_start_iterate(table_, &position);
        while (const Tally *tally = tallies_iterate(table_, &position))
            if (tally->weight != 0)
                rows.push_back({tally->row, tally->weight});
        tallies_destroy(table_);
        return rows;
    }

private:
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

    Tally &tally_of(Bytes row) {
        bool found = false;
        Tally *tally = tallies_insert(table_, row, &found);
        if (!found) {
            tally->row = {static_cast<char *>(memcpy(palloc(row.size()), row.data(), row.size())),
                          row.size()};
            tally->weight = 0;
        }
        return *tally;
    }

    const NetRequest &request_;
    Vector<int> positions_; // of the wanted columns in the current batch
    bool adjacent_ = false;
    Vector<Bytes> logged_;
    StringInfoData row_;
    tallies_hash *table_;
};

} // namespace

Vector<NetRow> net_rows(const NetRequest &request, Snapshot snapshot) {
    const RefreshRecord *record = find_record(request.view, snapshot);
    if (record == nullptr)
        elog(ERROR, "live view %u has no refresh record", request.view);
    Tallies tallies(request);
    for_each_pending_batch(*record, snapshot, [&](Oid leaf, Bytes batch) {
        if (request.inherits ? is_leaf_of(*record, leaf, request.table) : leaf == request.table)
            tallies.add_batch(leaf, BatchReader(batch));
    });
    return tallies.finish();
}

} // namespace mvrewrite
