// The rows that the pending changes add to and remove from the result of a view's joins.
#pragma once

#include "rewrite/source/patch.h"

namespace mvrewrite {

// A FROM entry with those rows. Each added row is in the result now, and each removed one was at
// the last refresh, so no expression meets a combination of values that never existed.
class Delta {
public:
    // With the columns that `expressions`, over the definition's tables, read.
    Delta(const PatchRequest &request, const List *expressions, Select &select);

    Node *compute(const Node *expression) const;
    Node *removed() const { return source_[list_length(inputs_) + 1]; }

private:
    List *inputs_;
    Source source_;
};

// Can the changes remove a row from the result? An insert into an optional table does.
bool removes_rows(const PatchRequest &request);

// `rows` ends in a boolean column that says whether the row is removed. The same, less the pairs
// of an added and a removed row that are identical.
Query *cancel_opposites(Query *rows);

} // namespace mvrewrite
