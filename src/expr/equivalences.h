// Classes of expressions that are identical in every row that passes some conditions, so that one
// member can stand for another anywhere.
#pragma once

#include "pg/node.h"

namespace mvrewrite {

class Equivalences {
public:
    Equivalences() = default;
    explicit Equivalences(const List *conditions);

    // The class's members, or NIL if the expression is in none.
    const List *class_of(const Node *expression) const;
    Const *constant_for(const Node *expression) const;
    bool has_constants() const { return has_constants_; }

private:
    List *classes_ = NIL;
    bool has_constants_ = false;
};

} // namespace mvrewrite
