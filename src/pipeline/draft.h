// The query as it passes from rule to rule.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

struct Draft {
    Query *query;                   // a private copy of the statement, in normal form
    ParamListInfo params = nullptr; // the values of a custom plan
    List *guards = NIL;             // what the rules so far have assumed; see expr/guard.h
    bool changed_by_plugin = false; // then `query`, not the original, is the base
    bool may_assume = true; // false if `query` may become the base, which no guard can protect
};

// A rule changes the draft in place and says whether it did. One call covers the whole statement.
using Rule = bool (*)(Draft &);

// Runs our own analysis rules, and no plugin's, on a view's definition, so that it ends in the same
// form as a query that means the same.
void analyse_definition(Query *definition);

} // namespace mvrewrite
