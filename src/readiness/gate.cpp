#include "readiness/gate.h"

#include "catalog/enrolment.h"
#include "catalog/storage.h"
#include "readiness/change_log.h"
#include "readiness/family.h"

extern "C" {
#include "access/xact.h"
#include "storage/lock.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// A relation's tag, for the sake of the lock manager's fast path.
LOCKTAG gate_of(Oid tree) {
    LOCKTAG tag;
    SET_LOCKTAG_RELATION(tag, MyDatabaseId, tree);
    return tag;
}

// The columns of a leaf that some view reads which is not yet stale on it. Between refreshes they
// can only get fewer.
struct Audience {
    MemoryContext context;
    Watch watch;
    ColumnMask columns = 0;
};

ColumnMask columns_still_fresh(const RefreshRecord &refresh, Oid leaf, Snapshot latest) {
    ColumnMask columns = 0;
    for (const Leaf &read : refresh.entries_for(leaf))
        columns |= read.columns;
    FullTransactionId own = GetTopFullTransactionIdIfAny();
    auto makes_stale = [&](const LogEntry &entry) {
        return (entry.leaf == leaf || !OidIsValid(entry.leaf)) && entry.xid.value != own.value &&
               !(refresh.live && entry.is_batch());
    };
    bool is_fresh = columns != 0 && refresh.fill == Fill::Exact &&
                    !any_unabsorbed(refresh, latest, makes_stale);
    return is_fresh ? columns : 0;
}

void find_audience(Oid leaf, Audience &audience) {
    audience.watch.add(store_oid(Store::Sources));
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    for (Oid table : each_oid(with_ancestors(leaf))) {
        audience.watch.add(table);
        for (const Enrolment &enrolment : views_on(table)) {
            audience.watch.add(enrolment.view);
            if (const RefreshRecord *refresh = find_record(enrolment.view, latest))
                audience.columns |= columns_still_fresh(*refresh, leaf, latest);
        }
    }
    UnregisterSnapshot(latest);
}

} // namespace

[[gnu::hot]] bool needs_mark(const OwnWrite &write) {
    static OidCache<Audience> audiences;
    LOCKTAG gate = gate_of(write.tree);
    if (!OidIsValid(write.leaf) ||
        LockAcquire(&gate, RowExclusiveLock, false, true) == LOCKACQUIRE_NOT_AVAIL)
        return true;
    AcceptInvalidationMessages();
    Audience *audience = audiences.find(write.leaf);
    if (audience == nullptr || !audience->watch.holds() ||
        (audience->columns & write.columns) != 0) {
        MemoryContext caller = CurrentMemoryContext;
        audience = audiences.build(write.leaf, [&](Audience &fresh) {
            in_context(caller, [&] { find_audience(write.leaf, fresh); });
        });
    }
    return (audience->columns & write.columns) != 0;
}

void close_gate(Oid tree) {
    LOCKTAG gate = gate_of(tree);
    LockAcquire(&gate, ShareLock, false, false);
}

void if_alone_at_gate(Oid tree, FunctionRef<void()> work) {
    LOCKTAG gate = gate_of(tree);
    if (LockAcquire(&gate, ShareRowExclusiveLock, false, true) == LOCKACQUIRE_NOT_AVAIL)
        return;
    close_gate(tree);
    work();
    LockRelease(&gate, ShareRowExclusiveLock, false);
}

} // namespace mvrewrite
