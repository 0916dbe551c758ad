// A block's label is a negative stmt_location. Copies of a Query keep that field, comparisons
// ignore it, and only the outermost level has a use for it. A level without one belongs to the
// block around it.
#include "explain/view_places.h"

#include "pg/entry_rights.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

constexpr int outermost_block = -1; // also the server's "unknown"

} // namespace

Query *with_labelled_blocks(const Query *statement) {
    Query *copy = deep_copy(statement);
    int label = outermost_block;
    for_each_level(copy, [&](Query *level) {
        if (level != copy)
            level->stmt_location = --label;
    });
    copy->queryId = 0; // pg_stat_statements would count the planning of the copy
    return copy;
}

ViewPlaces::ViewPlaces(const Query *rewritten) {
    add_level(const_cast<Query *>(rewritten), outermost_block);
}

void ViewPlaces::add_level(Query *level, int block) {
    check_stack_depth();
    if (level->stmt_location < outermost_block)
        block = level->stmt_location;
    List *&views = views_by_block_[block];
    for (auto *rte : each<RangeTblEntry>(level->rtable))
        if (is_added_view(rte))
            views = list_append_unique_oid(views, rte->relid);
    for_each_subquery(level, [&](Query *inner) { add_level(inner, block); });
}

std::optional<int> ViewPlaces::block_of(Oid view) const {
    for (auto [block, views] : views_by_block_)
        if (list_member_oid(views, view))
            return block;
    return std::nullopt;
}

std::optional<List *> ViewPlaces::views_in(int block) const {
    auto found = views_by_block_.find(block);
    return found != views_by_block_.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace mvrewrite
