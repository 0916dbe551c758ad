#include "pg/walk.h"

namespace mvrewrite {
namespace {

bool call_visit(Node *node, void *visit) {
    return node != nullptr && (*static_cast<Visit *>(visit))(node);
}

Node *call_change(Node *node, void *change) {
#if PG_VERSION_NUM >= 160000
    // The server's mutator visits these too, which are no expressions and which its walker rejects.
    if (node != nullptr && (IsA(node, JsonFormat) || IsA(node, JsonReturning)))
        return deep_copy(node);
#endif
    return node != nullptr ? (*static_cast<Change *>(change))(node) : nullptr;
}

#if PG_VERSION_NUM >= 160000
constexpr auto walker = call_visit;
constexpr auto mutator = call_change;
#else
// 15 declares its callbacks without parameters.
#define walker reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(call_visit))
#define mutator reinterpret_cast<Node *(*)()>(reinterpret_cast<void (*)()>(call_change))
#endif

bool any_var_at(Node *node, Index depth, FunctionRef<bool(Var *)> test) {
    if (auto *var = as<Var>(node))
        return var->varlevelsup == depth && test(var);
    if (auto *query = as<Query>(node))
        return walk_query(query, [&](Node *child) { return any_var_at(child, depth + 1, test); });
    return walk_children(node, [&](Node *child) { return any_var_at(child, depth, test); });
}

Node *map_vars_at(Node *node, Index depth, FunctionRef<Node *(Var *)> change) {
    if (auto *var = as<Var>(node); var != nullptr && var->varlevelsup == depth) {
        Var *local = flat_copy(var);
        local->varlevelsup = 0;
        Node *replacement = change(local);
        if (replacement == nullptr) {
            local->varlevelsup = depth;
            return as_node(local);
        }
        replacement = deep_copy(replacement);
        if (depth > 0)
            IncrementVarSublevelsUp(replacement, static_cast<int>(depth), 0);
        return replacement;
    }
    if (auto *query = as<Query>(node)) {
        query = flat_copy(query);
        auto noting_sublinks = [&](Var *var) {
            Node *replacement = change(var);
            query->hasSubLinks = query->hasSubLinks || checkExprHasSubLink(replacement);
            return replacement;
        };
        auto inner = [&](Node *child) { return map_vars_at(child, depth + 1, noting_sublinks); };
        change_query(query, inner);
        return as_node(query);
    }
    return map_children(node, [&](Node *child) { return map_vars_at(child, depth, change); });
}

} // namespace

bool walk_children(const void *node, Visit visit) {
    // The server's mutator shows its caller a CaseWhen, though its walker does not know one.
    if (auto *when = as<CaseWhen>(node))
        return visit(as_node(when->expr)) || visit(as_node(when->result));
    return expression_tree_walker(as_node(node), walker, &visit);
}

Node *map_children(const void *node, Change change) {
    return expression_tree_mutator(as_node(node), mutator, &change);
}

bool walk_query(const Query *query, Visit visit, int flags) {
    check_stack_depth();
    return query_tree_walker(const_cast<Query *>(query), walker, &visit, flags);
}

void change_query(Query *query, Change change, int flags) {
    check_stack_depth();
    query_tree_mutator(query, mutator, &change, flags | QTW_DONT_COPY_QUERY);
}

bool any_node(const void *tree, Visit test) {
    if (tree == nullptr)
        return false;
    if (test(as_node(tree)))
        return true;
    auto below = [&](Node *child) { return any_node(child, test); };
    if (auto *query = as<Query>(tree))
        return walk_query(query, below, QTW_EXAMINE_RTES_BEFORE);
    return !is<RangeTblEntry>(tree) && walk_children(tree, below);
}

bool any_at_level(const void *tree, Visit test) {
    return tree != nullptr && (test(as_node(tree)) || walk_children(tree, [&](Node *child) {
                                   return any_at_level(child, test);
                               }));
}

void for_each_subquery(Query *query, FunctionRef<void(Query *)> visit) {
    if (!query->hasSubLinks) { // spares a walk over every expression
        for (auto *cte : each<CommonTableExpr>(query->cteList))
            visit(as<Query>(cte->ctequery));
        for (auto *rte : each<RangeTblEntry>(query->rtable))
            if (rte->rtekind == RTE_SUBQUERY)
                visit(rte->subquery);
        return;
    }
    walk_query(query, [&](Node *part) {
        return any_at_level(part, [&](Node *node) {
            if (auto *subquery = as<Query>(node))
                visit(subquery);
            return false;
        });
    });
}

void for_each_level(Query *query, FunctionRef<void(Query *)> visit) {
    check_stack_depth();
    CHECK_FOR_INTERRUPTS();
    for_each_subquery(query, [&](Query *subquery) { for_each_level(subquery, visit); });
    visit(query);
}

bool any_var(const void *tree, FunctionRef<bool(Var *)> test) {
    if (auto *query = as<Query>(tree))
        return walk_query(query, [&](Node *child) { return any_var_at(child, 0, test); });
    return tree != nullptr && any_var_at(as_node(tree), 0, test);
}

Node *map_vars(const void *expression, FunctionRef<Node *(Var *)> change) {
    return expression != nullptr ? map_vars_at(as_node(expression), 0, change) : nullptr;
}

void change_vars(Query *query, FunctionRef<Node *(Var *)> change) {
    change_query(query, [&](Node *child) { return map_vars_at(child, 0, change); });
}

} // namespace mvrewrite
