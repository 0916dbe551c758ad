// The expression half of expr/same.h.
#include "expr/same.h"

#include "expr/build.h"
#include "expr/fold.h"
#include "pg/walk.h"

extern "C" {
#include "access/transam.h"
#include "parser/parse_coerce.h"
}

namespace mvrewrite {
namespace {

// A commutator promises an equal result. The union of two ranges is not always an identical one.
bool commutes_exactly(const OpExpr *op) {
    char category = TypeCategory(op->opresulttype);
    return op->opno < FirstGenbkiObjectId &&
           (category == TYPCATEGORY_BOOLEAN || category == TYPCATEGORY_NUMERIC ||
            category == TYPCATEGORY_DATETIME || category == TYPCATEGORY_TIMESPAN);
}

const WindowClause *window_of(const Query *query, const WindowFunc *function) {
    for (auto *window : each<WindowClause>(query->windowClause))
        if (window->winref == function->winref)
            return window;
    elog(ERROR, "window %u not found", function->winref);
}

// Where a = 2, the analysis may have made 3 of one query's a + 1, and left the other's as it is.
bool same_once_pinned(const Node *a, const Node *b, const Equivalences &classes) {
    if (is<Const>(b))
        std::swap(a, b);
    if (!is<Const>(a) || is<Const>(b) || !classes.has_constants() ||
        any_at_level(b, [&](Node *node) {
            return is<Var>(node) ? classes.constant_for(node) == nullptr
                                 : is<Aggref>(node) || is<SubLink>(node);
        }))
        return false;
    return equal(a, fold(map_vars(
                        b, [&](Var *var) { return as_node(classes.constant_for(as_node(var))); })));
}

} // namespace

bool Comparer::same(const void *a, const void *b) {
    if (a == nullptr || b == nullptr)
        return a == b;
    if (a == b && level_ == nullptr)
        return true;
    if (--budget_ < 0)
        return false;
    if (nodeTag(a) == nodeTag(b) && same_node(as_node(a), as_node(b)))
        return true;
    if (classes_ == nullptr || level_ != nullptr || is<List>(a))
        return false;
    const List *peers = classes_->class_of(as_node(a));
    return (peers != NIL && peers == classes_->class_of(as_node(b))) ||
           same_once_pinned(as_node(a), as_node(b), *classes_);
}

bool Comparer::same_output(const Node *a, const Node *b) {
    if (same(a, b))
        return true;
    const Query *query = is<Const>(a) ? level_->b : level_->a;
    return is<Const>(a) != is<Const>(b) && query->groupingSets == NIL &&
           same_once_pinned(a, b, Equivalences(conjuncts_of(query->jointree->quals)));
}

bool Comparer::same_node(const Node *a, const Node *b) {
    check_stack_depth();
    auto alike = [&](Node *x, Node *y) { return same(x, y); };
    switch (nodeTag(a)) {
    case T_Var:
        return same_var(as<Var>(a), as<Var>(b));
    case T_Const:
    case T_Param:
        return equal(a, b);
    case T_List: {
        int length = list_length(as<List>(a));
        if (length != list_length(as<List>(b)))
            return false;
        for (int i = 0; i < length; i++)
            if (!same(nth(as<List>(a), i), nth(as<List>(b), i)))
                return false;
        return true;
    }
    case T_OpExpr:
        return same_operator(as<OpExpr>(a), as<OpExpr>(b));
    case T_FuncExpr: {
        const FuncExpr *x = as<FuncExpr>(a), *y = as<FuncExpr>(b);
        return x->funcid == y->funcid && x->funcresulttype == y->funcresulttype &&
               x->funcvariadic == y->funcvariadic && x->inputcollid == y->inputcollid &&
               x->funccollid == y->funccollid && same(x->args, y->args);
    }
    case T_BoolExpr:
        return as<BoolExpr>(a)->boolop == as<BoolExpr>(b)->boolop &&
               same_in_any_order(as<BoolExpr>(a)->args, as<BoolExpr>(b)->args, alike);
    case T_Aggref:
        return as<Aggref>(a)->aggfnoid == as<Aggref>(b)->aggfnoid && same_shape_and_children(a, b);
    case T_GroupingFunc:
        return as<GroupingFunc>(a)->agglevelsup == as<GroupingFunc>(b)->agglevelsup &&
               same(as<GroupingFunc>(a)->args, as<GroupingFunc>(b)->args);
    case T_WindowFunc:
        return same_window(as<WindowFunc>(a), as<WindowFunc>(b));
    case T_SubLink: {
        const SubLink *x = as<SubLink>(a), *y = as<SubLink>(b);
        return x->subLinkType == y->subLinkType && same(x->testexpr, y->testexpr) &&
               same_query(as<Query>(x->subselect), as<Query>(y->subselect));
    }
    default:
        return same_shape_and_children(a, b);
    }
}

bool Comparer::same_var(const Var *a, const Var *b) const {
    if (a->varlevelsup != b->varlevelsup)
        return false;
    const Pairing *level = level_;
    for (Index up = 0; up < a->varlevelsup && level != nullptr; up++)
        level = level->outer;
    if (level == nullptr)
        return a->varno == b->varno && a->varattno == b->varattno;
    if (level->a->setOperations != nullptr) // a column of the result is that column of every arm
        return a->vartype == b->vartype && a->varcollid == b->varcollid &&
               all_of(level->entries, [&](const Pairing::Entry &arm) {
                   return arm.index == 0 || nth_int(arm.columns, b->varattno - 1) == a->varattno;
               });
    const Pairing::Entry &entry = level->entries[b->varno];
    if (entry.index != a->varno)
        return false;
    const RangeTblEntry *rte = rte_at(level->a, a->varno);
    if (a->varattno == InvalidAttrNumber || b->varattno == InvalidAttrNumber) {
        // A whole row shows its columns' names and order.
        int position = 0;
        return a->varattno == b->varattno &&
               (rte->rtekind == RTE_RELATION ||
                (equal(rte->eref->colnames, rte_at(level->b, b->varno)->eref->colnames) &&
                 all_of(each_int(entry.columns),
                        [&](int column) { return column == ++position; })));
    }
    return a->varattno ==
           (rte->rtekind == RTE_SUBQUERY ? nth_int(entry.columns, b->varattno - 1) : b->varattno);
}

bool Comparer::same_operator(const OpExpr *a, const OpExpr *b) {
    if (a->inputcollid != b->inputcollid || a->opresulttype != b->opresulttype)
        return false;
    if (a->opno == b->opno && same(a->args, b->args))
        return true;
    return list_length(a->args) == 2 && list_length(b->args) == 2 &&
           same(first(a->args), second(b->args)) && same(second(a->args), first(b->args)) &&
           get_commutator(a->opno) == b->opno && commutes_exactly(a);
}

bool Comparer::same_window(const WindowFunc *a, const WindowFunc *b) {
    if (level_ == nullptr)
        return false;
    const WindowClause *x = window_of(level_->a, a);
    const WindowClause *y = window_of(level_->b, b);
    constexpr int spelling = FRAMEOPTION_NONDEFAULT | FRAMEOPTION_BETWEEN;
    return a->winfnoid == b->winfnoid && a->inputcollid == b->inputcollid &&
           (x->frameOptions | spelling) == (y->frameOptions | spelling) && same(a->args, b->args) &&
           same(a->aggfilter, b->aggfilter) && same(x->startOffset, y->startOffset) &&
           same(x->endOffset, y->endOffset) &&
           same_keys(x->partitionClause, y->partitionClause, false) &&
           same_keys(x->orderClause, y->orderClause, true);
}

// Any other node: the server's equal() on copies without their children, then the children.
bool Comparer::same_shape_and_children(const Node *a, const Node *b) {
    static Param hole{.xpr = {T_Param},
                      .paramkind = PARAM_EXEC,
                      .paramid = 0,
                      .paramtype = InvalidOid,
                      .paramtypmod = -1,
                      .paramcollid = InvalidOid,
                      .location = -1};
    auto shape = [](const Node *node, List *&children) {
        return map_children(node, [&](Node *child) {
            children = lappend(children, child);
            return as_node(&hole);
        });
    };
    List *children_a = NIL;
    List *children_b = NIL;
    return equal(shape(a, children_a), shape(b, children_b)) && same(children_a, children_b);
}

bool Comparer::same_in_any_order(const List *a, const List *b,
                                 FunctionRef<bool(Node *, Node *)> alike) {
    int length = list_length(a);
    if (length != list_length(b))
        return false;
    Bitmapset *taken = nullptr;
    for (int i = 0; i < length; i++) {
        CHECK_FOR_INTERRUPTS();
        int tried = 0;
        int j = i; // lists in the same order cost one pass
        while (bms_is_member(j, taken) || !alike(nth(a, i), nth(b, j))) {
            if (++tried == length)
                return false;
            j = (j + 1) % length;
        }
        taken = bms_add_member(taken, j);
    }
    return true;
}

} // namespace mvrewrite
