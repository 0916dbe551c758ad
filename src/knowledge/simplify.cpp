// Decides where an expression may be reduced, and by which facts.
#include "knowledge/simplify.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/evaluate.h"
#include "expr/fold.h"
#include "knowledge/inference.h"
#include "knowledge/reduce.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool only_reads(const Query *query) {
    return query->commandType == CMD_SELECT && query->rowMarks == NIL &&
           query->setOperations == nullptr;
}

// Grouping sets tell their keys apart by their form, also after a subquery has been pulled up into
// them: reducing coalesce(a, 0) to `a` would make one key of two.
bool feeds_grouping_sets(const Level *level) {
    while (level != nullptr && level->query->groupingSets == NIL)
        level = level->parent;
    return level != nullptr;
}

// Which GROUP BY keys the other outputs and HAVING need: those that they read, and those of a table
// whose other columns they read on the strength of its primary key.
class KeyReaders {
public:
    KeyReaders(const List *keys, const List *readers) : keys_(keys) { note(as_node(readers)); }

    bool need(Node *key) const {
        return list_member(read_keys_, key) || any_var(key, [&](Var *column) {
                   return bms_is_member(static_cast<int>(column->varno), tables_);
               });
    }

private:
    bool note(Node *node) {
        auto note_child = [&](Node *child) { return note(child); };
        if (list_member(keys_, node)) {
            read_keys_ = lappend(read_keys_, node);
            return false;
        }
        if (const auto *call = as<Aggref>(node))
            return walk_children(call->aggdirectargs, note_child);
        if (!is<Var>(node) && !is<SubLink>(node))
            return walk_children(node, note_child);
        return any_var(node, [&](Var *column) {
            tables_ = bms_add_member(tables_, static_cast<int>(column->varno));
            return false;
        });
    }

    const List *keys_;
    List *read_keys_ = NIL;
    Bitmapset *tables_ = nullptr;
};

// The output's value, if it is computed from known columns alone. A filter's constants replace
// nothing smaller: sum(price * rate) must go on matching a view's, whichever rate is asked for.
Node *literal_output(Node *expression, const Facts &rows) {
    bool has_column = false;
    bool is_open = any_at_level(expression, [&](Node *node) {
        if (!is<Var>(node))
            return is<Aggref>(node) || is<WindowFunc>(node) || is<SubLink>(node);
        has_column = true;
        return !rows.of(node).is_known();
    });
    if (is_open || !has_column)
        return expression;
    Node *value = fold(map_vars(expression, [&](Var *column) {
        return constant_like(as_node(column), rows.of(as_node(column)));
    }));
    return is<Const>(value) ? labelled_like(expression, value) : expression;
}

// The planner tests cheap conjuncts first. Would a piece of `reduced` that can fail be tested
// before something that protects it in the original?
bool jumps_its_turn(const List *conjuncts, int position, Node *reduced) {
    using Turn = std::pair<Cost, int>;
    Turn original{cost_to_test(nth(conjuncts, position)), position};
    Cost dearest_piece = 0;
    return any_of(each(conjuncts_of(fold(reduced))), [&](Node *piece) {
        Turn turn{cost_to_test(piece), position};
        dearest_piece = std::max(dearest_piece, turn.first);
        bool jumps = turn.first < dearest_piece;
        for (int i = 0; i < list_length(conjuncts) && !jumps && turn < original; i++) {
            Turn other{cost_to_test(nth(conjuncts, i)), i};
            jumps = turn < other && other < original;
        }
        return jumps && may_raise_by_row(piece);
    });
}

Node *reduce_conjuncts(Node *condition, const Reduction &facts) {
    const List *conjuncts = conjuncts_of(condition);
    List *kept = NIL;
    for (Node *conjunct : each(conjuncts)) {
        Node *reduced = reduce_filter(conjunct, facts);
        bool stays = reduced == conjunct || (may_raise_by_row(reduced) &&
                                             jumps_its_turn(conjuncts, list_length(kept), reduced));
        kept = lappend(kept, stays ? conjunct : reduced);
    }
    return std::ranges::equal(each(kept), each(conjuncts)) ? condition : all_true(kept);
}

class Simplifier {
public:
    explicit Simplifier(Query *statement) : statement_(statement) {}

    bool changed() const { return changed_; }

    // Only by what the sources say, so that no conjunct disappears on the word of another, and it
    // does not matter which of them stand in ON and which in WHERE.
    void simplify_filter(const Level &level, Node *&condition, const Facts &input) {
        if (!only_reads(level.query) || !may_reduce(condition, input))
            return;
        Facts sources = input.without_conditions();
        replace_filter(condition, reduce_conjuncts(condition, {&sources}));
    }

    void simplify_level(const Level &level) {
        Query *query = level.query;
        if (!only_reads(query))
            return;
        if (level.rows.has_no_rows())
            mark_empty(query);
        else if (is_grouped(query))
            simplify_outputs(level, groups_of(level));
        else
            simplify_outputs(level, level.rows);
    }

private:
    // How often a volatile function is called depends on where the planner can put each filter, and
    // on whether a subquery has outer references.
    bool has_volatile_call() {
        if (!has_volatile_call_)
            has_volatile_call_ = contain_volatile_functions(as_node(statement_));
        return *has_volatile_call_;
    }

    void replace_filter(Node *&condition, Node *reduced) {
        if (reduced == condition || has_volatile_call())
            return;
        condition = reduced;
        changed_ = true;
    }

    // Some FULL JOINs can be planned only because a conjunct, which false would absorb, makes them
    // LEFT JOINs.
    void mark_empty(Query *query) {
        Node *&filter = query->jointree->quals;
        List *conjuncts = list_copy(conjuncts_of(filter));
        if (!any_of(each(conjuncts), is_false) && !any_node(query, is_full_join))
            replace_filter(filter, all_true(lappend(conjuncts, bool_const(false))));
    }

    void simplify_outputs(const Level &level, const Facts &rows) {
        Query *query = level.query;
        Reduction facts{feeds_grouping_sets(&level) ? nullptr : &rows, &level.rows};
        if (may_reduce(query->havingQual, level.rows))
            replace_filter(query->havingQual, reduce_conjuncts(query->havingQual, facts));

        // The planner would carry a subquery's constant into its parent's 1 / x.
        bool is_nested = level.parent != nullptr;
        List *keys = NIL;
        List *readers = list_of(query->havingQual);
        for (auto *output : each<TargetEntry>(query->targetList)) {
            if (get_sortgroupref_clause_noerr(output->ressortgroupref, query->groupClause)) {
                keys = lappend(keys, output);
                continue;
            }
            replace_output(level, output, simplified(level, output, facts), is_nested);
            readers = lappend(readers, output->expr);
        }

        std::optional<KeyReaders> others;
        for (auto *key : each<TargetEntry>(keys)) {
            Node *reduced = simplified(level, key, facts);
            if (reduced == as_node(key->expr))
                continue;
            if (!others)
                others.emplace(mapped<TargetEntry>(keys, [](auto *entry) { return entry->expr; }),
                               readers);
            replace_output(level, key, reduced, is_nested || others->need(as_node(key->expr)));
        }
    }

    static Node *simplified(const Level &level, const TargetEntry *output, const Reduction &facts) {
        Node *expression = as_node(output->expr);
        // A NULL beside a set would fold the set away, and its rows with it.
        if (level.query->hasTargetSRFs && expression_returns_set(expression))
            return expression;
        if (may_reduce(expression, level.rows))
            expression = reduce(expression, facts);
        // A window must go on looking like a view's that is partitioned by the column.
        bool may_order_a_window = level.query->hasWindowFuncs && output->ressortgroupref != 0;
        return level.parent == nullptr && facts.rows != nullptr && !may_order_a_window
                   ? literal_output(expression, *facts.rows)
                   : expression;
    }

    void replace_output(const Level &level, TargetEntry *output, Node *reduced, bool must_vary) {
        Node *original = as_node(output->expr);
        if (reduced == original || (must_vary && !varies(reduced)))
            return;
        auto is_outer = [](Node *node) { return is<Var>(node) && as<Var>(node)->varlevelsup > 0; };
        if (contain_volatile_functions(original) ||
            (level.parent != nullptr && any_node(original, is_outer) && has_volatile_call()))
            return;
        // Folded here, or a CASE that is down to one arm would take on that arm's typmod.
        output->expr =
            as_expr(feeds_grouping_sets(&level) ? reduced : labelled_like(original, fold(reduced)));
        changed_ = true;
    }

    Query *statement_;
    std::optional<bool> has_volatile_call_;
    bool changed_ = false;
};

} // namespace

bool apply_column_knowledge(Draft &draft) {
    Simplifier simplifier(draft.query);
    observe_statement(draft.query, {[&](const Level &level, Node *&condition, const Facts &input) {
                                        simplifier.simplify_filter(level, condition, input);
                                    },
                                    [&](const Level &level) { simplifier.simplify_level(level); }});
    return simplifier.changed();
}

} // namespace mvrewrite
