// Whether two expressions, or two queries, compute the same thing. Aliases, positions in the range
// table, the order of inner joins and of AND's, OR's and a commutative operator's operands do not
// count. "No" may also mean that a budget ran out.
#pragma once

#include "expr/equivalences.h"
#include "pg/memory.h"

namespace mvrewrite {

// Which entry of query `a` each entry of query `b` is.
struct Pairing {
    struct Entry {
        int index = 0;       // in a's range table; 0 while unpaired
        List *columns = NIL; // of a subquery: a's column for each of b's, or 0
    };

    Pairing(const Query *query_a, const Query *query_b, const Pairing *outer_levels = nullptr)
        : a(query_a), b(query_b), outer(outer_levels), entries(list_length(b->rtable) + 1) {}

    bool is_taken(int index_in_a) const {
        return any_of(entries, [&](const Entry &entry) { return entry.index == index_in_a; });
    }

    const Query *a;
    const Query *b;
    const Pairing *outer;
    SmallVector<Entry, 12> entries; // by b's index
};

class Comparer {
public:
    // The Vars of the second expression are read through `level` if given, and are otherwise of the
    // same query as the first's.
    explicit Comparer(const Equivalences *classes = nullptr, const Pairing *level = nullptr)
        : classes_(classes), level_(level) {}

    bool same(const void *a, const void *b);
    // For outputs and keys, of which the analysis may have made a constant in one query only.
    bool same_output(const Node *a, const Node *b);
    bool same_keys(const List *a, const List *b, bool ordered); // SortGroupClauses of the level

    // Pairs two range table entries if they return the same rows.
    bool pair(Pairing &level, int index_in_a, int index_in_b);

    // Do the queries have the same rows, before ORDER BY and LIMIT and whatever their select lists?
    // `accept` can veto a pairing; same() works across the two queries while it runs.
    bool same_rows(const Query *a, const Query *b, FunctionRef<bool()> accept);
    // The same with ORDER BY and LIMIT, and with the same outputs in the same order.
    bool same_query(const Query *a, const Query *b);

    bool same_order_and_limit();

private:
    bool same_node(const Node *a, const Node *b);
    bool same_var(const Var *a, const Var *b) const;
    bool same_operator(const OpExpr *a, const OpExpr *b);
    bool same_window(const WindowFunc *a, const WindowFunc *b);
    bool same_shape_and_children(const Node *a, const Node *b);

    bool same_in_any_order(const List *a, const List *b, FunctionRef<bool(Node *, Node *)> alike);

    bool same_source(Pairing &level, const RangeTblEntry *a, const RangeTblEntry *b,
                     List *&columns);
    bool same_cte(const RangeTblEntry *a, const RangeTblEntry *b);
    bool pair_all(Pairing &level, int turn, FunctionRef<bool()> accept);
    bool same_clauses();
    bool same_join_tree(const Node *a, const Node *b);
    bool same_set_operation(const Node *a, const Node *b);
    bool same_grouping_sets();
    bool same_outputs();

    const Equivalences *classes_;
    const Pairing *level_;
    int budget_ = 200000; // comparisons of two nodes
};

inline bool same(const void *a, const void *b, const Equivalences *classes = nullptr) {
    return Comparer(classes).same(a, b);
}

} // namespace mvrewrite
