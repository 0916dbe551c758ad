#include "readiness/prune.h"

#include "catalog/enrolment.h"
#include "catalog/storage.h"
#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/gate.h"

extern "C" {
#include "access/xact.h"
#include "common/pg_prng.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

uint64 position_of(const StoredRow &row) {
    const ItemPointerData &tid = row.tuple->t_self;
    return uint64{ItemPointerGetBlockNumber(&tid)} << 16 | ItemPointerGetOffsetNumber(&tid);
}

struct Oldest {
    TimestampTz time;
    uint64 position;
};

// What one view needs of the log.
struct Needs {
    const RefreshRecord *refresh;
    bool all_batches; // it is live, and no mark has made it stale
    // By leaf. For a live view a batch cannot stand for a mark.
    FlatMap<std::pair<Oid, bool>, Oldest> oldest = {};

    void consider(const LogEntry &entry, uint64 position) {
        all_batches &= entry.is_batch();
        auto [kept, is_first] = oldest.try_emplace({entry.leaf, refresh->live && entry.is_batch()},
                                                   Oldest{entry.time, position});
        if (!is_first && entry.time < kept->second.time)
            kept->second = {entry.time, position};
    }
};

// This transaction goes on reading under `own`, and will not see what it deletes.
Vector<Needs> find_readers(Oid tree, Snapshot latest, Snapshot own) {
    Vector<Needs> readers;
    auto add = [&](Oid view, Snapshot snapshot) {
        const RefreshRecord *refresh = find_record(view, snapshot);
        if (refresh != nullptr && refresh->fill == Fill::Exact)
            readers.push_back({refresh, refresh->live});
    };
    for (const auto &[table, member] : family_of(get_typ_typrelid(tree)).members) {
        for (const Enrolment &enrolment : views_on(table)) {
            add(enrolment.view, latest);
            if (own != latest)
                add(enrolment.view, own);
        }
    }
    return readers;
}

// Returns how many entries it looked at and left.
int64 prune_under(Oid tree, Snapshot latest, Snapshot own) {
    // Our own entries stay. A refresh that starts before we commit absorbs all that could stand for
    // them, but not them.
    FullTransactionId own_xid = GetTopFullTransactionIdIfAny();
    auto for_each_candidate = [&](FunctionRef<void(const LogEntry &, const StoredRow &)> visit) {
        for_each_entry(tree, latest, [&](const LogEntry &entry, const StoredRow &row) {
            if (entry.xid.value != own_xid.value && (own == latest || ended_before(entry.xid, own)))
                visit(entry, row);
        });
    };

    std::optional<Vector<Needs>> readers;
    for_each_candidate([&](const LogEntry &entry, const StoredRow &row) {
        if (!readers)
            readers = find_readers(tree, latest, own);
        for (Needs &needs : *readers)
            if (entry.is_news_to(*needs.refresh))
                needs.consider(entry, position_of(row));
    });
    if (!readers)
        return 0;

    FlatSet<uint64> kept;
    int64 left = 0;
    for (const Needs &needs : *readers)
        for (const auto &[leaf, oldest] : needs.oldest)
            kept.insert(oldest.position);
    for_each_candidate([&](const LogEntry &entry, const StoredRow &row) {
        if (!kept.contains(position_of(row)) && !any_of(*readers, [&](const Needs &needs) {
                return needs.all_batches && entry.is_news_to(*needs.refresh);
            }))
            row.erase();
        else
            left++;
    });
    return left;
}

} // namespace

int64 prune_log(Oid tree) {
    int64 left = 0;
    if_alone_at_gate(tree, [&] {
        AcceptInvalidationMessages();
        Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
        Snapshot own = IsolationUsesXactSnapshot() ? GetTransactionSnapshot() : latest;
        left = prune_under(tree, latest, own);
        UnregisterSnapshot(latest);
        CommandCounterIncrement();
    });
    return left;
}

// At random, so that short connections and each of several trees get their turn.
void prune_now_and_then(Oid tree) {
    constexpr int64 usual_interval = 100;
    static int64 interval = usual_interval;
    if (pg_prng_uint64_range(&pg_global_prng_state, 1, interval) == 1)
        interval = usual_interval + prune_log(tree);
}

} // namespace mvrewrite
