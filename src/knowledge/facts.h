// What is known of the expressions of one query level, over a set of its rows that the caller
// describes step by step. The matcher asks this rather than reading constraints itself.
//
// facts.cpp learns from the description, evaluate.cpp computes over the lattice, truth.cpp does so
// for conditions, and aggregates.cpp for aggregates and window functions.
#pragma once

#include "knowledge/knowledge.h"

namespace mvrewrite {

// Cheap to make and to copy; the work is done when a question is asked. At first nothing is known
// of any column. The trees that it is given must stay as they are.
class Facts {
public:
    // In every row this entry is really present, not padded by an outer join, so its constraints
    // hold, or what is known of a subquery's outputs. `index` is the varno of its columns.
    void add_source(int index, const RangeTblEntry *rte);
    void add_source(int index, const Columns *columns);
    // In every row an outer join has padded this entry with NULLs.
    void add_padded(int index);
    // The nullable side of an outer join: each row has one of its rows, or padding.
    void add_nullable_side(const Facts &side);
    // Every row passes this condition, or this list of them.
    void assume(const Node *condition);

    Knowledge of(const Node *expression) const;
    bool never_null(const Node *expression) const { return of(expression).never_null(); }
    bool always_null(const Node *expression) const { return of(expression).always_null(); }
    bool never_true(const Node *condition) const; // always false or NULL
    bool has_no_rows() const;

    // What the sources say, whatever was assumed.
    Knowledge of_source(const Var *column) const;
    bool has_literal(const Var *column) const;
    Facts without_conditions() const;
    Facts with_sources_of(const Facts &other) const; // of both, without conditions

    // Outer references are to the sources of `outer`.
    void nest_in(const Facts *outer) { outer_ = outer; }
    // The same level after GROUP BY, after aggregation into groups that may be empty (no GROUP BY,
    // or grouping sets), and after its window functions. The result points at this object.
    Facts after_grouping() const;
    Facts after_aggregation() const;
    Facts after_windows(List *window_clauses) const;

private:
    enum class Presence { Always, Sometimes, Never };
    struct Source {
        int index;
        Presence presence;
        const RangeTblEntry *rte;
        mutable const Columns *columns;
    };
    // Something that a condition has shown of an expression.
    struct Pin {
        const Node *expression;
        Knowledge knowledge;
    };
    // The values that a condition may take.
    struct Truth {
        bool yes = false;
        bool no = false;
        bool unknown = false;
    };

    void set_source(const Source &source);
    const Source *source_of(const Var *column) const;
    Knowledge of_column(const Var *column) const;
    static Knowledge of_present(const Source &source, AttrNumber column);

    void digest() const;
    void learn(const Node *condition, bool outcome) const;
    void learn_from_alternatives(const List *conditions, bool outcome) const;
    void learn_not_null(const Node *expression) const;
    bool learn_constant(const Node *condition) const;
    void pin(const Node *expression, const Knowledge &knowledge) const;
    void forget_pins_after(std::size_t count) const;
    Knowledge pinned(const Node *expression) const;

    Knowledge evaluate(const Node *expression) const;
    Knowledge evaluate_node(const Node *expression) const;
    Knowledge evaluate_call(const Node *expression) const;
    Knowledge evaluate_coalesce(const List *arguments) const;
    Knowledge evaluate_extreme(const List *arguments) const;
    Knowledge evaluate_nullif(const Node *expression) const;
    void for_each_branch(const CaseExpr *choice, FunctionRef<void(const Node *)> visit) const;

    Truth truth(const Node *condition) const;
    Truth truth_of_connective(const BoolExpr *connective) const;
    Truth truth_of_test(const BooleanTest *test) const;
    Truth truth_of_distinct(const Node *test) const;
    Truth truth_of_list_test(const ScalarArrayOpExpr *test) const;
    Knowledge evaluate_condition(const Node *condition) const;

    Knowledge evaluate_aggregate(const Aggref *call) const;
    Knowledge evaluate_window(const WindowFunc *call) const;

    SmallVector<Source, 8> sources_;
    SmallVector<const Node *, 8> conditions_;
    const Facts *outer_ = nullptr;
    const Facts *aggregate_input_ = nullptr;
    const Facts *window_input_ = nullptr;
    List *window_clauses_ = NIL;
    bool groups_have_rows_ = false;

    mutable int depth_ = 0; // of evaluate()

    // Derived from the above by digest().
    mutable bool digested_ = true;
    mutable std::optional<bool> has_no_rows_;
    mutable SmallVector<Pin, 16> pins_;
    mutable SmallVector<const Node *, 8> unchecked_; // the conjuncts that might contradict the pins
};

// The expression under any relabelling, which has the same value.
const Node *unlabelled(const Node *expression);

} // namespace mvrewrite
