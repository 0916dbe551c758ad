#include "match/full_chain.h"

#include "expr/clauses.h"

namespace mvrewrite {
namespace {

bool is_only_a_full_join(const Nest *nest) {
    return bms_is_empty(nest->tables) && list_length(nest->full_joins) == 1 &&
           nest->padded == NIL && nest->conditions == NIL;
}

// The one input that the conditions read, if they also reject its padding.
Nest *linked_input(const List *inputs, const List *conditions) {
    List *read = filtered<Nest>(
        inputs, [&](Nest *input) { return bms_overlap(all_tables(input), tables_in(conditions)); });
    return list_length(read) == 1 && rejects_padding(conditions, all_tables(first<Nest>(read)))
               ? first<Nest>(read)
               : nullptr;
}

bool collect(const FullJoin *join, FullChain &chain) {
    check_stack_depth();
    auto *link = make<FullJoin>(*join);
    for (Nest *&side : link->sides) {
        FullChain part{list_of(side)};
        if (is_only_a_full_join(side) && !collect(first<FullJoin>(side->full_joins), part = {}))
            return false;
        side = linked_input(part.inputs, join->conditions);
        if (side == nullptr)
            return false;
        chain = {list_concat(chain.inputs, part.inputs), list_concat(chain.links, part.links)};
    }
    chain.links = lappend(chain.links, link);
    return true;
}

} // namespace

FullChain chain_of(const FullJoin *join) {
    FullChain chain;
    return collect(join, chain) ? chain
                                : FullChain{list_of(join->sides[0], join->sides[1]),
                                            list_of(const_cast<FullJoin *>(join))};
}

} // namespace mvrewrite
