// The values of one expression for which a condition is true: ranges of its ordering, and NULL.
#pragma once

#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// An expression that conditions compare with constants, and the ordering in which they do.
struct Subject {
    Node *expression;
    Oid family; // InvalidOid while only null tests have been seen
    Oid collation;
};

// What the first comparison, IN list or null test in a condition is about.
std::optional<Subject> subject_of(const Node *condition);

class ValueSet {
public:
    // `is_subject` recognises the subject, or anything equal to it. The set is exact if the
    // condition is about nothing else, and otherwise holds more.
    static ValueSet passing(const Node *condition, const Subject &subject,
                            FunctionRef<bool(const Node *)> is_subject);

    bool is_exact() const { return exact_; }
    void exclude_null() { null_ = false; }
    bool is_within(const ValueSet &other) const {
        return combined(other.complement(), false).is_empty();
    }
    bool is_empty() const { return !null_ && !from_start_ && cuts_.empty(); }

private:
    // A place between values. Integers, booleans, dates and times are counted, which makes "after
    // 4" and "before 5" the same place; other types have a constant and a side.
    struct Cut {
        int128 number = 0;
        const Const *constant = nullptr;
        bool after = false;
    };
    friend class ValueSetBuilder;

    ValueSet(const Subject &subject, bool everything)
        : subject_(subject), from_start_(everything), null_(everything) {}

    int compare(const Cut &a, const Cut &b) const;
    ValueSet complement() const;
    ValueSet combined(const ValueSet &other, bool either) const;

    Subject subject_;
    bool from_start_;  // whether the values before the first cut belong; each cut flips that
    Vector<Cut> cuts_; // ascending
    bool null_;
    bool exact_ = true;
};

} // namespace mvrewrite
