// A group's current values, from its stored row and the aggregates of its added and removed rows.
//
// Both kinds of row are put in one list of parts, as varno 1, which is grouped again. Where that
// cannot give the exact value, the group is in doubt and must be computed from the tables.
#pragma once

#include "rewrite/source/patch.h"

namespace mvrewrite {

// A column of the parts.
struct Part {
    Node *stored;  // over the view's columns
    Node *pending; // a key, a constant or an aggregate, over the definition's tables
    enum class Rows { All, Added, Removed } rows = Rows::All; // which ones an aggregate takes
};

class GroupMerge {
public:
    // `keys` are column numbers; they become the first parts.
    GroupMerge(const PatchRequest &request, const List *keys);

    // An expression of the definition's select list or HAVING, over the grouped parts. Null if the
    // view does not store what it needs.
    Node *compute(Node *expression);

    // Ask these last. Does the group still have rows, unless it is in doubt? Null if all do.
    Node *is_present();
    // Null if no group can be in doubt.
    Node *is_in_doubt();
    // Is a touched group likely to be in doubt?
    bool doubts_often() const { return doubts_often_; }

    std::span<const Part> parts() const { return {parts_.data(), parts_.size()}; }
    Node *part_column(int position) const;

private:
    // Of one aggregate, by kind of row.
    struct Totals {
        Node *all; // stored and added
        Node *stored;
        Node *added;
        Node *removed;
    };

    Node *part(const Part &wanted);
    Node *is_stored();
    Node *has_rows(Part::Rows rows);
    Totals totals(const Aggref *call, int column);

    Node *aggregate_value(const Aggref *call);
    Node *column_value(int column);
    Node *average(const Aggref *mean);
    Node *subtract_sum(const Aggref *sum, const Totals &sums);
    Node *add_then_subtract(const Aggref *sum, const Totals &sums);
    Node *subtract_then_add(const Aggref *sum, const Totals &sums);
    Node *subtract_extreme(const Aggref *call, const Totals &extremes);
    void doubt_if(List *conditions);
    void doubt_after_any(Node *removal);

    const PatchRequest &request_;
    const Outline &outline_;
    Facts facts_;
    bool removes_;
    int key_count_;
    Vector<Part> parts_;
    List *doubts_ = NIL;
    bool doubts_often_ = false;
    List *signs_of_life_ = NIL; // each, where true, proves that the group has rows
};

} // namespace mvrewrite
