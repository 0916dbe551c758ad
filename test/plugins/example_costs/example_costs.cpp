// An example plugin: a cost function and a readiness provider.
//
//   LOAD 'example_costs';
//   SET mvrewrite.cost_function = clear_gain;
//   COMMENT ON MATERIALIZED VIEW remote_totals IS 'loaded';
#include "mvrewrite/plugin.h"

extern "C" {
#include "catalog/pg_class.h"
#include "commands/comment.h"
}

namespace {

using namespace mvrewrite;

// Leaves the tables only for a Ready view that halves the cost.
Costs clear_gain(const CostContext &context) {
    Costs costs = context.make_costs();
    for (size_t i = 0; i < costs.size(); i++) {
        Candidate &candidate = *context.candidates[i];
        Metadata metadata = candidate.metadata();
        if (metadata.kind == Metadata::Kind::Base)
            costs[i] = candidate.cost();
        else if (metadata.readiness == Readiness::Ready)
            costs[i] = 2 * candidate.cost();
    }
    return costs;
}

// mvrewrite cannot see writes to a foreign or unlogged table. The job that loads one can say in the
// view's comment whether the view is up to date.
Readiness by_comment(const ReadinessQuestion &question) {
    const char *comment = GetComment(question.view, RelationRelationId, 0);
    if (comment != nullptr && strcmp(comment, "loaded") == 0)
        return Readiness::Ready;
    if (comment != nullptr && strcmp(comment, "loading") == 0)
        return Readiness::NotReady;
    return Readiness::Unknown;
}

} // namespace

MVREWRITE_PLUGIN() {
    add_cost_function("clear_gain", clear_gain);
    add_readiness_provider("by_comment", by_comment);
}
