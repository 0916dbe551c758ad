// Typed access to the server's Node trees, in place of C casts.
#pragma once

#include "pg/list.h"

namespace mvrewrite {

template <class T>
inline constexpr NodeTag tag_of = T_Invalid;

#define MVREWRITE_NODE(Type)                                                                       \
    template <>                                                                                    \
    inline constexpr NodeTag tag_of<Type> = T_##Type
MVREWRITE_NODE(Aggref);
MVREWRITE_NODE(Alias);
MVREWRITE_NODE(ArrayCoerceExpr);
MVREWRITE_NODE(ArrayExpr);
MVREWRITE_NODE(BoolExpr);
MVREWRITE_NODE(BooleanTest);
MVREWRITE_NODE(CaseExpr);
MVREWRITE_NODE(CaseTestExpr);
MVREWRITE_NODE(CaseWhen);
MVREWRITE_NODE(CoalesceExpr);
MVREWRITE_NODE(CoerceToDomain);
MVREWRITE_NODE(CoerceViaIO);
MVREWRITE_NODE(CollateExpr);
MVREWRITE_NODE(CommonTableExpr);
MVREWRITE_NODE(Const);
MVREWRITE_NODE(FieldSelect);
MVREWRITE_NODE(FromExpr);
MVREWRITE_NODE(FuncExpr);
MVREWRITE_NODE(GroupingFunc);
MVREWRITE_NODE(GroupingSet);
MVREWRITE_NODE(JoinExpr);
MVREWRITE_NODE(List);
MVREWRITE_NODE(MinMaxExpr);
MVREWRITE_NODE(NamedArgExpr);
MVREWRITE_NODE(NullTest);
MVREWRITE_NODE(OpExpr);
MVREWRITE_NODE(Param);
MVREWRITE_NODE(Query);
MVREWRITE_NODE(RangeTblEntry);
MVREWRITE_NODE(RangeTblFunction);
MVREWRITE_NODE(RangeTblRef);
MVREWRITE_NODE(RelabelType);
MVREWRITE_NODE(RowCompareExpr);
MVREWRITE_NODE(RowExpr);
MVREWRITE_NODE(SQLValueFunction);
MVREWRITE_NODE(ScalarArrayOpExpr);
MVREWRITE_NODE(SetOperationStmt);
MVREWRITE_NODE(SortGroupClause);
MVREWRITE_NODE(SubLink);
MVREWRITE_NODE(SubscriptingRef);
MVREWRITE_NODE(TargetEntry);
MVREWRITE_NODE(Var);
MVREWRITE_NODE(WindowClause);
MVREWRITE_NODE(WindowFunc);
#undef MVREWRITE_NODE

// The node as a T, or null if it is null or something else. DistinctExpr and NullIfExpr are
// typedefs of OpExpr; as<OpExpr> does not accept them.
template <class T>
T *as(const void *node) {
    static_assert(tag_of<T> != T_Invalid, "add the type to the list above");
    bool fits = node != nullptr && nodeTag(node) == tag_of<T>;
    return fits ? static_cast<T *>(const_cast<void *>(node)) : nullptr;
}

template <class T>
bool is(const void *node) {
    return as<T>(node) != nullptr;
}

inline Node *as_node(const void *node) {
    return static_cast<Node *>(const_cast<void *>(node));
}
inline Expr *as_expr(const void *node) {
    return static_cast<Expr *>(const_cast<void *>(node));
}

template <class T>
T *deep_copy(const T *node) {
    return static_cast<T *>(copyObjectImpl(node));
}

// A copy of the node itself, sharing its children.
template <class T>
T *flat_copy(const T *node) {
    return static_cast<T *>(memcpy(palloc(sizeof(T)), node, sizeof(T)));
}

inline RangeTblEntry *rte_at(const Query *query, int index) {
    return nth<RangeTblEntry>(query->rtable, index - 1);
}

// Adds an entry to the range table and returns its index.
inline int add_rte(Query *query, RangeTblEntry *rte) {
    query->rtable = lappend(query->rtable, rte);
    return list_length(query->rtable);
}

inline Node *rte_reference(int index) {
    RangeTblRef *reference = makeNode(RangeTblRef);
    reference->rtindex = index;
    return as_node(reference);
}

} // namespace mvrewrite
