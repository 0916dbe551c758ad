// Cost functions: they choose between the base plan and the views that can answer a statement.
// mvrewrite.cost_function names the one in use.
#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "mvrewrite/readiness.h"

extern "C" {
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"
}

namespace mvrewrite {

// The cost of a candidate that must not be chosen.
constexpr Cost never = std::numeric_limits<Cost>::infinity();

struct Metadata {
    enum class Kind { Base, Materialized };

    Kind kind = Kind::Base;
    const List *views = NIL;                // OIDs; several if it replaces several query blocks
    Readiness readiness = Readiness::Ready; // Unknown if any of them is; never NotReady
    double pending_rows = 0; // changes that are merged into live views as they are read
};

// One way to run the whole statement. It is planned when something is first asked that needs the
// plan, so a function that can rule it out by metadata() or least_cost() saves that time.
class Candidate {
public:
    virtual Metadata metadata() const = 0;
    // What it is expected to cost at the least. For the base that includes planning it, and it
    // rises with what the plans of the views reveal.
    virtual Cost least_cost() = 0;

    // Null, with a cost of `never`, if the candidate has dropped out meanwhile.
    virtual const PlannedStmt *plan() = 0;
    virtual Cost cost() = 0;
    virtual double rows() = 0;
    // Is it certain to find no row in the relations that it reads?
    virtual bool provably_empty() = 0;

protected:
    ~Candidate() = default;
};

using Costs = std::span<Cost>;

struct CostContext {
    // The base, then the views in order of qualified name.
    std::span<Candidate *const> candidates;
    const Query *statement;
    Moment moment;
    bool trust_unknown; // mvrewrite.trust_unknown, unless the statement writes

    // Room for the answer, with `never` for each candidate.
    Costs make_costs() const {
        Costs costs(static_cast<Cost *>(palloc(candidates.size() * sizeof(Cost))),
                    candidates.size());
        std::fill(costs.begin(), costs.end(), never);
        return costs;
    }
};

struct CostFunction : Registration {
    static constexpr const char *kind = "cost function";
    // Returns a cost for each candidate. The least wins, and of equal ones the first. It is asked
    // at both moments, and again if its pick drops out.
    using Callback = Costs (*)(const CostContext &);

    Callback costs;
    // A promise to prefer the view with the least cost(). Views that cannot be that one are then
    // neither matched nor offered, and only the pick's readiness is checked at executor start.
    bool wants_cheapest_view = false;
};

inline void add_cost_function(const char *name, CostFunction::Callback costs) {
    publish(name, CostFunction{{}, costs});
}

} // namespace mvrewrite
