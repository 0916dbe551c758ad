// Chooses a branch: at planning time for its cost, at executor start to run it.
#pragma once

#include "oneof/contender.h"
#include "oneof/offer.h"

namespace mvrewrite {

class Chooser {
public:
    Chooser(Choice &choice, Snapshot snapshot, Moment moment, const char *text,
            ParamListInfo params, bool exact);

    // Gives the choice a new offer.
    void search(OfferRequest request);
    // With `thorough`, every branch passes the gate and is planned, as EXPLAIN wants it. At
    // executor start the pick is planned and holds all its locks; no other view stays locked.
    Contender &choose(bool thorough);
    // Unlocks the views after a search that no choice follows.
    void release() { contest_.release(); }

    // The base, then the views' branches, also those that dropped out.
    const List *contenders() const { return contest_.contenders; }
    // The views of the branches that dropped out.
    const List *fallen_views() const { return fallen_views_; }
    // Was the choice free to use a view?
    bool views_allowed() const { return views_allowed_; }

private:
    bool at_start() const { return contest_.gate.moment() == Moment::ExecutorStart; }
    bool offer_is_due();
    Reason constraints_in_doubt() const;
    void note_fallen_views();
    void line_up(bool thorough);
    Contender *ask_cost_function();
    Contender *settle(bool thorough, bool may_search);

    Contest contest_;
    bool views_allowed_;
    List *fallen_views_ = NIL;
};

} // namespace mvrewrite
