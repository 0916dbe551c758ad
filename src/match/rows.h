// The rows that pass some conditions, and all that can be proved of them.
#pragma once

#include "block/nest.h"
#include "expr/implication.h"

namespace mvrewrite {

class Rows {
public:
    Rows() = default;

    // Those of these rows that also pass the conditions, or that also are rows of the nest.
    Rows with(const List *conditions) const;
    Rows with(const Nest *nest, const List *range_table) const;

    // As with(nest), by only those conditions that hold whatever the nest's outer joins find.
    Rows settled_by(const Nest *nest, const List *range_table) const;

    bool imply(const Node *goal) const;
    bool imply_all(const List *goals) const;
    bool never_null(const Node *expression) const { return facts_.never_null(expression); }

    const List *conditions() const { return conditions_; }
    const Facts &facts() const { return facts_; }
    const Equivalences &classes() const;

private:
    List *conditions_ = NIL;
    Facts facts_;
    mutable std::optional<Equivalences> classes_;
};

} // namespace mvrewrite
