// Decides where an expression may be reduced, and by which facts.
#include "knowledge/simplify.h"

#include "expr/build.h"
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

bool is_key(const Query *query, const TargetEntry *output) {
    return output->ressortgroupref != 0 &&
           get_sortgroupref_clause_noerr(output->ressortgroupref, query->groupClause) != nullptr;
}

// Does another output, or HAVING, read the key, or a column that the key may determine?
bool others_depend_on(const Query *query, const TargetEntry *key) {
    Bitmapset *tables = nullptr;
    any_var(key->expr, [&](Var *column) {
        tables = bms_add_member(tables, static_cast<int>(column->varno));
        return false;
    });
    List *other_keys = NIL;
    for (auto *output : each<TargetEntry>(query->targetList))
        if (is_key(query, output) && !equal(output->expr, key->expr))
            other_keys = lappend(other_keys, output->expr);

    struct Reads {
        const Bitmapset *tables;
        const List *other_keys;
        bool operator()(Node *node) const {
            if (list_member(other_keys, node))
                return false;
            if (const auto *call = as<Aggref>(node))
                return walk_children(call->aggdirectargs, *this);
            if (!is<Var>(node) && !is<SubLink>(node))
                return walk_children(node, *this);
            return any_var(node, [&](Var *column) {
                return bms_is_member(static_cast<int>(column->varno), tables);
            });
        }
    } reads{tables, other_keys};
    return (query->havingQual != nullptr && reads(query->havingQual)) ||
           any_of(each<TargetEntry>(query->targetList), [&](const TargetEntry *output) {
               return !is_key(query, output) && reads(as_node(output->expr));
           });
}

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
        replace_filter(condition, reduce_filter(condition, {&sources}));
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
        auto is_full_join = [](Node *node) {
            return is<JoinExpr>(node) && as<JoinExpr>(node)->jointype == JOIN_FULL;
        };
        List *conjuncts = list_copy(conjuncts_of(filter));
        if (!any_of(each(conjuncts), is_false) && !any_node(query, is_full_join))
            replace_filter(filter, all_true(lappend(conjuncts, bool_const(false))));
    }

    void simplify_outputs(const Level &level, const Facts &rows) {
        Query *query = level.query;
        Reduction facts{feeds_grouping_sets(&level) ? nullptr : &rows, &level.rows};
        if (may_reduce(query->havingQual, level.rows))
            replace_filter(query->havingQual, reduce_filter(query->havingQual, facts));
        for (bool keys : {false, true})
            for (auto *output : each<TargetEntry>(query->targetList))
                if (is_key(query, output) == keys)
                    simplify_output(level, output, facts);
    }

    void simplify_output(const Level &level, TargetEntry *output, const Reduction &facts) {
        Node *original = as_node(output->expr);
        Node *reduced = may_reduce(original, level.rows) ? reduce(original, facts) : original;
        if (level.parent == nullptr && facts.rows != nullptr)
            reduced = literal_output(reduced, *facts.rows);
        if (reduced == original)
            return;

        // The planner would carry a subquery's constant into its parent's 1 / x.
        bool must_vary = level.parent != nullptr ||
                         (is_key(level.query, output) && others_depend_on(level.query, output));
        if (must_vary && !varies(reduced))
            return;
        auto is_outer = [](Node *node) { return is<Var>(node) && as<Var>(node)->varlevelsup > 0; };
        if (contain_volatile_functions(original) ||
            (level.parent != nullptr && any_node(original, is_outer) && has_volatile_call()))
            return;
        output->expr = as_expr(reduced);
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
