#include "readiness/live/partition_bounds.h"

#include "expr/build.h"
#include "pg/catalog_row.h"
#include "readiness/family.h"

extern "C" {
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/partcache.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

PartitionBoundSpec *bound_of(Oid partition) {
    const char *bound = cached_text(RELOID, partition, Anum_pg_class_relpartbound);
    return bound != nullptr ? static_cast<PartitionBoundSpec *>(stringToNode(bound)) : nullptr;
}

PartitionRangeDatum *range_end(PartitionKey key, PartitionBoundInfo bounds, int position) {
    PartitionRangeDatum *end = makeNode(PartitionRangeDatum);
    end->kind = position < 0                  ? PARTITION_RANGE_DATUM_MINVALUE
                : position >= bounds->ndatums ? PARTITION_RANGE_DATUM_MAXVALUE
                                              : bounds->kind[position][0];
    if (end->kind == PARTITION_RANGE_DATUM_VALUE)
        end->value = as_node(deep_copy(makeConst(
            key->parttypid[0], key->parttypmod[0], key->parttypcoll[0], key->parttyplen[0],
            bounds->datums[position][0], false, key->parttypbyval[0])));
    return end;
}

// The server would write NOT (each partition's range), which is long where gaps are few.
Node *range_gaps(Relation parent, PartitionBoundInfo bounds) {
    PartitionKey key = RelationGetPartitionKey(parent);
    List *gaps = NIL;
    for (int position = 0; position <= bounds->ndatums; position++) {
        PartitionRangeDatum *low = range_end(key, bounds, position - 1);
        PartitionRangeDatum *high = range_end(key, bounds, position);
        if (bounds->indexes[position] >= 0 || low->kind == PARTITION_RANGE_DATUM_MAXVALUE ||
            high->kind == PARTITION_RANGE_DATUM_MINVALUE)
            continue;
        PartitionBoundSpec *gap = makeNode(PartitionBoundSpec);
        gap->strategy = PARTITION_STRATEGY_RANGE;
        gap->lowerdatums = list_of(low);
        gap->upperdatums = list_of(high);
        gaps = lappend(gaps, all_true(get_qual_from_partbound(parent, gap)));
    }
    Node *value = key->partattrs[0] == InvalidAttrNumber
                      ? deep_copy(first(key->partexprs))
                      : as_node(makeVar(1, key->partattrs[0], key->parttypid[0], key->parttypmod[0],
                                        key->parttypcoll[0], 0));
    return any_true(lappend(gaps, null_test(IS_NULL, value)));
}

Node *unclaimed_values(Relation parent) {
    PartitionKey key = RelationGetPartitionKey(parent);
    PartitionBoundInfo bounds = RelationGetPartitionDesc(parent, false)->boundinfo;
    if (bounds == nullptr)
        return bool_const(true);
    if (key->strategy == PARTITION_STRATEGY_HASH)
        return bool_const(any_of(std::span(bounds->indexes, bounds->nindexes),
                                 [](int partition) { return partition < 0; }));
    if (key->strategy == PARTITION_STRATEGY_RANGE && key->partnatts == 1)
        return range_gaps(parent, bounds);
    PartitionBoundSpec *rest = makeNode(PartitionBoundSpec);
    rest->strategy = key->strategy;
    rest->is_default = true;
    return all_true(get_qual_from_partbound(parent, rest));
}

// For the child of `parent` with this bound; without one, for its gaps.
Node *condition_under(Oid table, Oid parent, PartitionBoundSpec *bound) {
    Relation top = table_open(table, NoLock);
    Relation relation = table_open(parent, NoLock);
    List *own = bound == nullptr || bound->is_default ? list_of(unclaimed_values(relation))
                                                      : get_qual_from_partbound(relation, bound);
    own = map_partition_varattnos(own, 1, top, relation);
    table_close(relation, NoLock);
    table_close(top, NoLock);
    return all_true(list_concat(conjuncts_of(partition_condition(table, parent)), own));
}

} // namespace

Node *partition_condition(Oid table, Oid partition) {
    check_stack_depth();
    const auto &members = family_of(table).members;
    auto member = members.find(partition);
    PartitionBoundSpec *bound = partition != table ? bound_of(partition) : nullptr;
    if (bound == nullptr || member == members.end()) // or just detached
        return bool_const(true);
    return condition_under(table, member->second.parent, bound);
}

Node *gap_condition(Oid table, Oid parent) {
    return condition_under(table, parent, nullptr);
}

} // namespace mvrewrite
