#include "catalog/signature.h"

#include "catalog/definition.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/identity.h"
#include "pg/walk.h"

extern "C" {
#include "access/table.h"
#include "common/hashfn.h"
#include "optimizer/plancat.h"
#include "optimizer/tlist.h"
#include "storage/bufmgr.h"
#include "utils/datum.h"
#include "utils/rel.h"
}

namespace mvrewrite {
namespace {

constexpr ColumnBits every_column = ~ColumnBits{0};

ColumnBits columns_in(const void *tree, int table) {
    ColumnBits bits = 0;
    any_var(tree, [&](Var *var) {
        bits |= var->varno == table ? signature_bit(var->varattno) : 0;
        return false;
    });
    return bits;
}

Signature::Table describe(const Block &block, int table) {
    const RangeTblEntry *rte = rte_at(block.query, table);
    List *conditions = all_conditions(block.joins);
    List *outputs = filtered(get_tlist_exprs(block.query->targetList, false),
                             [](Node *output) { return !contain_aggs_of_level(output, 0); });
    // An output stands for whatever a join makes it equal to.
    for (int known = 0; known != list_length(outputs);) {
        known = list_length(outputs);
        for (Node *condition : each(conditions))
            if (auto test = as_comparison(condition);
                test && (list_member(outputs, test->left) || list_member(outputs, test->right)))
                outputs = list_append_unique(list_append_unique(outputs, test->left), test->right);
    }
    return {rte->relid, !bms_is_member(table, block.joins->tables), columns_in(outputs, table),
            columns_in(list_of(conditions, block.keys), table), columns_in(block.query, table)};
}

Signature::Table unknown_use_of(Oid relation) {
    return {relation, true, every_column, every_column, every_column};
}

void add(Vector<Signature::Table> &tables, const Signature::Table &table) {
    for (Signature::Table &known : tables) {
        if (known.relation == table.relation) {
            known = unknown_use_of(table.relation);
            return;
        }
    }
    tables.push_back(table);
}

void measure(Oid view, Signature &signature) {
    Relation relation = table_open(view, NoLock);
    constexpr int row_overhead = MAXALIGN(SizeofHeapTupleHeader) + sizeof(ItemIdData);
    signature.pages = static_cast<float4>(RelationGetNumberOfBlocks(relation));
    signature.rows = signature.pages * BLCKSZ /
                     static_cast<float4>(get_rel_data_width(relation, nullptr) + row_overhead);
    table_close(relation, NoLock);
}

Signature::Origin origin_of(const Query *query, const TargetEntry *output) {
    Signature::Origin origin{};
    any_var(output, [&](Var *var) {
        origin = {rte_at(query, var->varno)->relid, var->varattno};
        return true;
    });
    return origin;
}

} // namespace

Pin pin_of(const Query *level, const Node *condition) {
    auto *op = as<OpExpr>(condition);
    auto operands = op && is<Const>(llast(op->args)) ? identical_operands(condition) : std::nullopt;
    auto *var = operands ? as<Var>(operands->first) : nullptr;
    auto *value = operands ? as<Const>(operands->second) : nullptr;
    if (!var || !value || var->varlevelsup != 0 ||
        rte_at(level, var->varno)->rtekind != RTE_RELATION)
        return {};
    return {hash_combine(murmurhash32(rte_at(level, var->varno)->relid), var->varattno) | 1,
            datum_image_hash(value->constvalue, value->constbyval, value->constlen)};
}

bytea *view_signature(Oid view) {
    Signature head{};
    Vector<Signature::Table> tables;
    Vector<Signature::Origin> origins;
    if (const Definition *definition = definition_of(view)) {
        const Block &block = definition->block;
        measure(view, head);
        for_each_level(definition->query, [&](Query *level) {
            bool own = level == definition->query && block.joins != nullptr;
            for (int index = 1; index <= list_length(level->rtable); index++) {
                const RangeTblEntry *rte = rte_at(level, index);
                if (rte->rtekind != RTE_RELATION)
                    continue;
                head.nested |= !own;

                add(tables, own ? describe(block, index) : unknown_use_of(rte->relid));
            }
        });
        head.needs_grouping = block.grouped;
        std::size_t pins = 0;
        bool joins_itself = tables.size() < static_cast<std::size_t>(bms_num_members(block.tables));
        for (Node *condition : each(block.joins && !joins_itself ? block.joins->conditions : NIL))
            if (Pin pin = pin_of(block.query, condition);
                pin.column != 0 && pins < head.pins.size())
                head.pins.at(pins++) = pin;
        for (auto *output : each<TargetEntry>(definition->query->targetList))
            if (!output->resjunk)
                origins.push_back(origin_of(definition->query, output));
    }
    head.table_count = static_cast<uint16>(tables.size());
    head.column_count = static_cast<uint16>(origins.size());

    StringInfoData bytes;
    initStringInfo(&bytes);
    for (std::span<const std::byte> part :
         {std::as_bytes(std::span<const Signature>(&head, 1)),
          std::as_bytes(std::span<const Signature::Table>(tables.data(), tables.size())),
          std::as_bytes(std::span<const Signature::Origin>(origins.data(), origins.size()))})
        appendBinaryStringInfo(&bytes, reinterpret_cast<const char *>(part.data()),
                               static_cast<int>(part.size()));
    SET_VARSIZE(bytes.data, bytes.len);
    return reinterpret_cast<bytea *>(bytes.data);
}

} // namespace mvrewrite
