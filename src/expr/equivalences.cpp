#include "expr/equivalences.h"

#include "expr/identity.h"
#include "expr/same.h"

namespace mvrewrite {

Equivalences::Equivalences(const List *conditions) {
    // Merging is quadratic, and a class that is left incomplete only costs a rewrite.
    constexpr int max_equalities = 200;
    int equalities = 0;
    for (Node *condition : each(conditions)) {
        auto operands = identical_operands(condition);
        if (!operands || ++equalities > max_equalities)
            continue;
        has_constants_ |= is<Const>(operands->second);
        List *merged = NIL;
        for (Node *operand : {operands->first, operands->second}) {
            // Two columns pinned to equal constants are identical too.
            List *known = const_cast<List *>(class_of(operand));
            classes_ = list_delete_ptr(classes_, known);
            if (known != NIL)
                merged = list_concat(merged, known);
            else if (!list_member(merged, operand))
                merged = lappend(merged, operand);
        }
        classes_ = lappend(classes_, merged);
    }
}

const List *Equivalences::class_of(const Node *expression) const {
    for (const List *candidates : each<List>(classes_))
        for (Node *member : each(candidates))
            if (nodeTag(member) == nodeTag(expression) &&
                (is<Const>(member) || is<Var>(member) ? equal(member, expression)
                                                      : same(member, expression)))
                return candidates;
    return NIL;
}

Const *Equivalences::constant_for(const Node *expression) const {
    for (Node *member : each(has_constants_ ? class_of(expression) : NIL))
        if (auto *constant = as<Const>(member))
            return constant;
    return nullptr;
}

} // namespace mvrewrite
