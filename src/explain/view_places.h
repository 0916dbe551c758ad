// In which block of a statement a rewrite has put each view.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// A copy of the statement whose blocks can be told apart in whatever the pipeline makes of it.
Query *with_labelled_blocks(const Query *statement);

class ViewPlaces {
public:
    // `rewritten` stems from such a copy, and is in normal form.
    explicit ViewPlaces(const Query *rewritten);

    // The label of the first block that reads the view; none if another view stands in for it.
    std::optional<int> block_of(Oid view) const;
    // OIDs. None if the block is gone, as when a view holds it with what stands around it.
    std::optional<List *> views_in(int block) const;

private:
    void add_level(Query *level, int block);

    FlatMap<int, List *> views_by_block_;
};

} // namespace mvrewrite
