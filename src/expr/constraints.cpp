// The cache of constraints.
#include "expr/constraints_catalog.h"
#include "pg/relation_cache.h"

extern "C" {
#include "access/xact.h"
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

// Leaves behind the catalog rows that the reader looked at.
DeclaredConstraints *compact_copy(const DeclaredConstraints &source) {
    auto *copy = make<DeclaredConstraints>(source);
    copy->not_null = bms_copy(source.not_null);
    copy->relations = list_copy(source.relations);
    for (UniqueKey &key : copy->keys)
        key.columns = list_copy(key.columns);
    for (ForeignKey &key : copy->foreign_keys) {
        key.columns = list_copy(key.columns);
        key.referenced_columns = list_copy(key.referenced_columns);
    }
    return copy;
}

template <bool WithChildren>
const DeclaredConstraints *load(Oid table, MemoryContext home, List *&relations) {
    const DeclaredConstraints *read = read_constraints(table, WithChildren);
    relations = list_concat(relations, read->relations);
    return in_context(home, [&] { return compact_copy(*read); });
}

// What holds of a table's family holds of the table alone, too.
constinit RelationCache<DeclaredConstraints> of_table("mvrewrite table constraints", load<false>);
constinit RelationCache<DeclaredConstraints> of_family("mvrewrite family constraints", load<true>);

} // namespace

const Constraints &constraints_of(const RangeTblEntry *rte) {
    if (rte->rtekind != RTE_RELATION)
        return *make<Constraints>();
    return *(rte->inh ? of_family : of_table).get(rte->relid);
}

bool constraints_hold_for(Oid table, Snapshot snapshot) {
    // Our own transaction checked its new constraint against the latest rows, which are the ones
    // that it sees under READ COMMITTED alone.
    auto is_visible = [&](TransactionId author) {
        if (TransactionIdPrecedes(author, snapshot->xmin))
            return true;
        return TransactionIdIsCurrentTransactionId(author) ? !IsolationUsesXactSnapshot()
                                                           : !XidInMVCCSnapshot(author, snapshot);
    };
    return all_of(of_table.get(table)->authors, is_visible);
}

bool constraints_predate(Oid table, TransactionId horizon) {
    return all_of(of_table.get(table)->authors,
                  [&](TransactionId author) { return TransactionIdPrecedes(author, horizon); });
}

} // namespace mvrewrite
