#include "block/block.h"

#include "expr/clauses.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Nests reorder joins freely, which a lateral reference to a padded table would not survive.
bool has_padded_lateral_reference(const Query *level, const Nest *joins) {
    return any_of(each<RangeTblEntry>(level->rtable), [&](const RangeTblEntry *rte) {
        return rte->lateral && !bms_is_subset(tables_in(lateral_parts(rte)), joins->tables);
    });
}

bool has_empty_nest(Nest *joins) {
    bool empty = false;
    for_each_nest(joins,
                  [&](Nest *nest) { empty |= bms_is_empty(nest->tables) && !nest->full_joins; });
    return empty;
}

bool can_be_planned(const FullJoin *join) {
    auto reads = [&](Node *operand, int side) {
        Bitmapset *tables = tables_in(operand);
        return !bms_is_empty(tables) && bms_is_subset(tables, all_tables(join->sides.at(side)));
    };
    auto pairs_the_sides = [&](Node *condition) {
        auto *test = as<OpExpr>(condition);
        if (test == nullptr || list_length(test->args) != 2)
            return false;
        Node *a = first(test->args);
        Node *b = second(test->args);
        return ((reads(a, 0) && reads(b, 1)) || (reads(a, 1) && reads(b, 0))) &&
               (op_mergejoinable(test->opno, exprType(a)) ||
                op_hashjoinable(test->opno, exprType(a)));
    };
    return all_of(each(join->conditions), is<Const>) ||
           any_of(each(join->conditions), pairs_the_sides);
}

Block block_of(const Query *level, const char *obstacle) {
    Block block{.query = level, .obstacle = level->setOperations ? "a set operation" : obstacle};
    block.grouped = is_grouped(level);
    int entries = 0;
    for (auto *rte : each<RangeTblEntry>(level->rtable))
        entries += rte->rtekind != RTE_RESULT;
    if (entries > max_block_tables)
        block.obstacle = "too many tables";
    if (block.obstacle != nullptr)
        return block;

    Nest *joins = nest_of(level->jointree);
    if (has_empty_nest(joins))
        block.obstacle = "no FROM clause";
    else if (list_length(all_conditions(joins)) > max_block_conditions)
        block.obstacle = "too many conditions";
    else if (has_padded_lateral_reference(level, joins))
        block.obstacle = "a lateral reference into an outer join";
    else if (has_unusual_key(level))
        block.obstacle = "a grouping key that returns a set or has its own equality";
    else
        block = {level, joins, nullptr, all_tables(joins), block.grouped, group_keys(level)};
    return block;
}

} // namespace

Block query_block(const Query *level) {
    return block_of(level, nullptr);
}

Block view_block(const Query *definition) {
    return block_of(definition,
                    definition->limitCount || definition->limitOffset ? "LIMIT or OFFSET"
                    : definition->hasDistinctOn                       ? "DISTINCT ON"
                    : definition->distinctClause != NIL ? "DISTINCT over aggregates or windows"
                    : definition->hasTargetSRFs         ? "a set-returning function"
                                                        : nullptr);
}

bool has_unplannable_full_join(Query *statement) {
    bool found = false;
    for_each_level(statement, [&](Query *level) {
        if (any_at_level(level->jointree, is_full_join))
            for_each_nest(nest_of(level->jointree), [&](Nest *nest) {
                found |= !all_of(each<FullJoin>(nest->full_joins), can_be_planned);
            });
    });
    return found;
}

} // namespace mvrewrite
