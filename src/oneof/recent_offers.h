// Dashboards send the same statement again and again without preparing it. From the third time on
// it is spared the search: its offer is kept, as a prepared statement's would be. Its branches are
// still planned anew, and pass both gates.
#pragma once

#include "oneof/choice.h"

namespace mvrewrite {

class RecentOffer {
public:
    // `params` are the values of a custom plan, or null.
    RecentOffer(const Original &original, ParamListInfo params);

    // A copy of the one that was kept for this very statement, or null.
    Offer *recall();
    // For an offer that has just been made. It is kept only if the statement has come before.
    void remember(const Offer &offer);
    void remember_base_cost(Cost cost) const;
    void forget() const;

private:
    List *statement_ = NIL; // the query and the values of its parameters
    uint32 hash_ = 0;
    bool has_slot_ = false; // another statement may have the same hash
};

} // namespace mvrewrite
