#include "refresh/heap_diff.h"

extern "C" {
#include "access/heapam.h"
#include "access/table.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// Most rows were settled before the snapshot's oldest transaction began.
bool is_settled(HeapTupleHeader row, Snapshot then) {
    return (row->t_infomask & HEAP_XMAX_INVALID) != 0 &&
           (HeapTupleHeaderXminFrozen(row) ||
            TransactionIdPrecedes(HeapTupleHeaderGetRawXmin(row), then->xmin));
}

bool page_differs(Relation table, Buffer buffer, Snapshot then, Snapshot now) {
    Page page = BufferGetPage(buffer);
    for (OffsetNumber offset = PageGetMaxOffsetNumber(page); offset >= FirstOffsetNumber;
         offset--) {
        ItemId item = PageGetItemId(page, offset);
        if (!ItemIdIsNormal(item))
            continue;
        HeapTupleData tuple;
        tuple.t_len = ItemIdGetLength(item);
        tuple.t_tableOid = RelationGetRelid(table);
        tuple.t_data = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item));
        ItemPointerSet(&tuple.t_self, BufferGetBlockNumber(buffer), offset);
        if (!is_settled(tuple.t_data, then) &&
            HeapTupleSatisfiesVisibility(&tuple, then, buffer) !=
                HeapTupleSatisfiesVisibility(&tuple, now, buffer))
            return true;
    }
    return false;
}

} // namespace

bool changed_since(Oid table, Snapshot snapshot) {
    Snapshot now = RegisterSnapshot(GetLatestSnapshot());
    now->curcid = snapshot->curcid; // a private copy; our own writes are accounted for elsewhere
    bool differs = false;
    if (now->xmax != snapshot->xmax || now->xcnt != snapshot->xcnt) { // some transaction has ended
        Relation relation = table_open(table, AccessShareLock);
        BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
        Buffer map = InvalidBuffer;
        BlockNumber blocks = RelationGetNumberOfBlocks(relation);
        for (BlockNumber block = 0; block < blocks && !differs; block++) {
            CHECK_FOR_INTERRUPTS();
            if (VM_ALL_VISIBLE(relation, block, &map))
                continue;
            Buffer buffer = ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
            LockBuffer(buffer, BUFFER_LOCK_SHARE);
            differs = page_differs(relation, buffer, snapshot, now);
            UnlockReleaseBuffer(buffer);
        }
        if (BufferIsValid(map))
            ReleaseBuffer(map);
        FreeAccessStrategy(strategy);
        table_close(relation, NoLock);
    }
    UnregisterSnapshot(now);
    return differs;
}

} // namespace mvrewrite
