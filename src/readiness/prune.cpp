#include "readiness/prune.h"

#include "catalog/enrolment.h"
#include "catalog/storage.h"
#include "readiness/change_log.h"
#include "readiness/family.h"
#include "readiness/gate.h"

extern "C" {
#include "access/xact.h"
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

    bool lacks(const LogEntry &entry) const {
        return !refresh->absorbed(entry.xid, entry.cid) &&
               refresh->reads(entry.tree, entry.leaf, entry.columns);
    }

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

void prune_under(Oid tree, Snapshot latest, Snapshot own) {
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
            if (needs.lacks(entry))
                needs.consider(entry, position_of(row));
    });
    if (!readers)
        return;

    FlatSet<uint64> kept;
    for (const Needs &needs : *readers)
        for (const auto &[leaf, oldest] : needs.oldest)
            kept.insert(oldest.position);
    for_each_candidate([&](const LogEntry &entry, const StoredRow &row) {
        if (!kept.contains(position_of(row)) && !any_of(*readers, [&](const Needs &needs) {
                return needs.all_batches && needs.lacks(entry);
            }))
            row.erase();
    });
}

} // namespace

void prune_log(Oid tree) {
    if_alone_at_gate(tree, [&] {
        AcceptInvalidationMessages();
        Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
        Snapshot own = IsolationUsesXactSnapshot() ? GetTransactionSnapshot() : latest;
        prune_under(tree, latest, own);
        UnregisterSnapshot(latest);
        CommandCounterIncrement();
    });
}

} // namespace mvrewrite
