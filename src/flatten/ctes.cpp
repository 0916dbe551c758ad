// WITH t AS (q) ... t ...  =  ... (q) ...
// unless q is volatile: (SELECT random()) read twice through a CTE is one value, inlined it is two.
#include "flatten/levels.h"
#include "flatten/rules.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Copying larger ones would let a chain of CTEs that are each read twice grow exponentially.
constexpr int max_copied_entries = 32;

struct Reference {
    RangeTblEntry *rte;
    int depth;
};

void find_references(Query *query, const CommonTableExpr *cte, int depth,
                     Vector<Reference> &found) {
    check_stack_depth();
    for (auto *rte : each<RangeTblEntry>(query->rtable))
        if (rte->rtekind == RTE_CTE && !rte->self_reference &&
            static_cast<int>(rte->ctelevelsup) == depth && strcmp(rte->ctename, cte->ctename) == 0)
            found.push_back({rte, depth});
    for_each_subquery(query, [&](Query *inner) { find_references(inner, cte, depth + 1, found); });
}

Vector<Reference> references_to(const CommonTableExpr *cte, Query *owner) {
    Vector<Reference> found;
    find_references(owner, cte, 0, found);
    return found;
}

bool is_small(const Query *query) {
    int entries = 0;
    return !any_node(query, [&](Node *node) {
        auto *rte = as<RangeTblEntry>(node);
        return rte != nullptr && rte->rtekind != RTE_RESULT && ++entries > max_copied_entries;
    });
}

bool should_inline(const CommonTableExpr *cte, const Query *statement, std::size_t readers) {
    auto *body = as<Query>(cte->ctequery);
    if (cte->cterecursive || contain_volatile_functions(cte->ctequery) ||
        any_node(body, [](Node *node) {
            auto *rte = as<RangeTblEntry>(node);
            auto *level = as<Query>(node);
            return (rte && rte->rtekind == RTE_CTE && rte->self_reference) ||
                   (level && level->rowMarks != NIL);
        }))
        return false;
    if (readers == 1 && cte->ctematerialized != CTEMaterializeAlways)
        return true;
    // With a LIMIT, two copies could pick different rows.
    return !any_node(body,
                     [](Node *node) {
                         auto *level = as<Query>(node);
                         return level && (!only_joins_and_filters(level) || level->limitCount ||
                                          level->limitOffset);
                     }) &&
           is_small(body) && can_remove_fence(body, statement);
}

void replace(const Reference &reference, const Query *body) {
    RangeTblEntry *rte = reference.rte;
    rte->rtekind = RTE_SUBQUERY;
    rte->subquery = deep_copy(body);
    if (reference.depth > 0)
        IncrementVarSublevelsUp(as_node(rte->subquery), reference.depth, 1);
    rte->ctename = nullptr;
    rte->ctelevelsup = 0;
    rte->coltypes = rte->coltypmods = rte->colcollations = NIL;
}

// Drops each read-only CTE that has no reference, or that `dissolve` has dealt with. Later CTEs
// come first, so that what only they read goes too.
bool drop_ctes(Query *owner,
               FunctionRef<bool(CommonTableExpr *, const Vector<Reference> &)> dissolve) {
    bool changed = false;
    for (int i = list_length(owner->cteList) - 1; i >= 0; i--) {
        CHECK_FOR_INTERRUPTS();
        auto *cte = nth<CommonTableExpr>(owner->cteList, i);
        if (as<Query>(cte->ctequery)->commandType != CMD_SELECT)
            continue;
        Vector<Reference> references = references_to(cte, owner);
        cte->cterefcount = static_cast<int>(references.size());
        if (references.empty() || dissolve(cte, references)) {
            owner->cteList = list_delete_nth_cell(list_copy(owner->cteList), i);
            changed = true;
        }
    }
    return changed;
}

} // namespace

bool inline_ctes(Draft &draft) {
    return change_levels(draft.query, [&](Query *owner) {
        return drop_ctes(owner, [&](CommonTableExpr *cte, const Vector<Reference> &references) {
            if (!should_inline(cte, draft.query, references.size()))
                return false;
            for (const Reference &reference : references)
                replace(reference, as<Query>(cte->ctequery));
            return true;
        });
    });
}

void drop_unread_ctes(Query *statement) {
    change_levels(statement, [](Query *owner) {
        return drop_ctes(owner, [](CommonTableExpr *, const Vector<Reference> &) { return false; });
    });
}

} // namespace mvrewrite
