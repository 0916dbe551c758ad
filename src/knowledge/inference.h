// Infers what is known of the columns of a statement in normal form, from the tables up. It changes
// nothing; an observer may, as long as each level keeps its rows.
#pragma once

#include "knowledge/facts.h"
#include "knowledge/fixpoint.h"

namespace mvrewrite {

struct Level {
    Query *query;
    const Level *parent;
    Vector<Columns> ctes{};              // in the order of the WITH list
    std::optional<Fixpoint> recursion{}; // if one of them is recursive
    Facts rows{};                        // those that pass FROM and WHERE
};

// Sees each level once, inner ones first, and only when what is known of the CTEs has settled.
struct Observer {
    // A WHERE clause, or the ON clause of any but a FULL JOIN, and the rows that it tests.
    FunctionRef<void(const Level &, Node *&condition, const Facts &input)> on_filter;
    FunctionRef<void(const Level &)> on_level;
};

void observe_statement(Query *statement, const Observer &observer);

// Nothing is known of the outer references and outer CTEs that these read.
Columns infer_columns(Query *query);
Columns infer_columns(const RangeTblEntry *rte);

// By attribute number. A list may be short; nothing is known of the rest.
inline Knowledge column_at(const Columns &columns, int number) {
    return static_cast<std::size_t>(number) <= columns.size() ? columns[number - 1]
                                                              : Knowledge::top();
}

// A grouped level's groups, before HAVING. It points at `level.rows`.
Facts groups_of(const Level &level);

} // namespace mvrewrite
