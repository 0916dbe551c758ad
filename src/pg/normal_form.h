// The form in which we work on a Query: the same on every server version, and without the
// bookkeeping that would have to follow each change to a join tree.
//
// - No Var refers to a join's columns or to 18's RTE_GROUP, and none has 16's varnullingrels.
// - A JoinExpr has no range table entry (rtindex is 0), and a FromExpr may stand inside one.
// - A relation's permission entry rides in its RangeTblEntry, as on 15, so entries can move between
//   levels. Plain views have none: whoever plans a changed query checks the original's privileges.
// - Entries that nothing refers to are RTE_RESULT placeholders.
// - hasSubLinks, hasAggs and the like may be true in vain, but never false in vain. hasAggs is
//   exact without GROUP BY, where it decides the number of rows.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

// Both work in place on the whole statement. The planner scribbles on its input, so the tree that
// goes to to_planner_form must share no node with anything that is used afterwards.
// to_normal_form fails, leaving a tree of no use, for the whole row of a join that an outer join
// can pad: only the planner can express that.
bool to_normal_form(Query *statement);
void to_planner_form(Query *statement);

// A statement in normal form as SQL text. It locks the relations that it names, waiting if need be.
char *to_sql(const Query *statement);

// Range table entries in normal form. A relation is read with the rights of `check_as_user`, or of
// the current user; that decides whose statistics the planner may use.
RangeTblEntry *relation_rte(Oid relation, Oid check_as_user = InvalidOid);
RangeTblEntry *subquery_rte(Query *subquery, const char *name);
RangeTblEntry *unused_rte();

// Is it a scan of the same rows, whatever its alias and whoever's rights it is read with?
inline bool same_relation(const RangeTblEntry *a, const RangeTblEntry *b) {
    return a->relid == b->relid && a->inh == b->inh;
}

// The parts of an entry that can refer to others of its level, as a tree for pg/walk.h.
inline List *lateral_parts(const RangeTblEntry *rte) {
    return list_of(rte->subquery, rte->functions, rte->tablefunc, rte->values_lists);
}

// A SELECT with nothing in it yet.
Query *empty_select();

// The rows of all the arms, which have the same column types. Their outer references are written
// as the result's would be.
Query *union_all(List *arms);

// Does the level group or aggregate its rows?
inline bool is_grouped(const Query *query) {
    return query->hasAggs || query->groupClause != NIL || query->groupingSets != NIL ||
           query->havingQual != nullptr;
}

} // namespace mvrewrite
