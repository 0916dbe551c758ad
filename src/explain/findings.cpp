#include "explain/findings.h"

#include <tuple>

#include "config/settings.h"
#include "explain/dependent_views.h"
#include "explain/rewritten_sql.h"
#include "oneof/preview.h"
#include "readiness/status.h"

extern "C" {
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

const Outcome *winner(const Preview &preview) {
    for (const Outcome &outcome : preview.outcomes)
        if (outcome.chosen)
            return &outcome;
    return nullptr;
}

// Of the alternatives that read the view, the one that came closest to being run.
const Outcome *best_outcome(const Preview &preview, Oid view) {
    auto rank = [](const Outcome &outcome) {
        return std::tuple(!outcome.chosen, !outcome.cost, outcome.cost);
    };
    const Outcome *best = nullptr;
    for (const Outcome &outcome : preview.outcomes)
        if (list_member_oid(outcome.views, view) && (!best || rank(outcome) < rank(*best)))
            best = &outcome;
    return best;
}

Reason lost_on_cost(const Preview &preview) {
    const Outcome *chosen = winner(preview);
    const char *text =
        psprintf("cost function \"%s\" prefers %s", settings.cost_function,
                 chosen != nullptr ? view_names(chosen->views) : "the query's own tables");
    bool can_insist = chosen == nullptr && strcmp(settings.cost_function, "prefer_views") != 0;
    return {"cost", text,
            can_insist ? "analyze or index the view, or set mvrewrite.cost_function to prefer_views"
                       : nullptr};
}

Reason why_unusable(Oid view) {
    Verdict verdict = preview_readiness(view);
    bool trusted = verdict.readiness == Readiness::Unknown && settings.trust_unknown;
    return verdict.readiness == Readiness::Ready || trusted ? Reason{} : verdict.reason;
}

Finding judge(const Attempt &attempt, const Preview &preview) {
    Finding finding{attempt.view, attempt.block, Fate::NoMatch, attempt.reason, attempt.distance};
    if (attempt.reason)
        return finding;

    const Outcome *outcome = best_outcome(preview, attempt.view);
    bool chosen = outcome != nullptr && outcome->chosen;
    if (!chosen)
        finding.reason = outcome && outcome->reason ? outcome->reason : why_unusable(attempt.view);
    if (finding.reason) {
        finding.fate = Fate::NotReady;
        return finding;
    }

    finding.fate = chosen ? Fate::Chosen : Fate::LostOnCost;
    finding.reason = chosen ? Reason{} : lost_on_cost(preview);
    finding.cost = outcome ? outcome->cost : std::nullopt;
    finding.rewritten = outcome ? outcome->query : attempt.query;
    finding.views = outcome ? outcome->views : list_make1_oid(attempt.view);
    return finding;
}

bool needs_costs(const Preview &preview) {
    return any_of(preview.attempts, [](const Attempt &attempt) {
        return !attempt.reason && !why_unusable(attempt.view);
    });
}

// The search knows only enrolled views, and none at all where a rule of it is switched off.
void add_untried_views(Vector<Finding> &findings, const Query *statement) {
    FlatSet<Oid> tried;
    for (const Finding &finding : findings)
        tried.insert(finding.view.value_or(InvalidOid));
    for (Oid view : dependent_views(statement)) {
        if (tried.count(view) > 0)
            continue;
        Finding finding{view, {}, Fate::NoMatch, {}, INT_MAX};
        if (ViewStatus status = view_status(view, GetActiveSnapshot()); !status.enrolled)
            finding.reason = status.why_not_enrolled;
        else if (*settings.disabled_rules != '\0')
            finding.reason = {"rules_disabled", "some rules are switched off",
                              "reset mvrewrite.disabled_rules"};
        else
            finding.reason = {"not_tried",
                              "no part of the statement has a form that a view serves"};
        findings.push_back(finding);
    }
}

void sort_nearest_first(Vector<Finding> &findings) {
    auto rank = [](const Finding &finding) {
        return std::tuple(finding.fate, finding.fate == Fate::NoMatch ? finding.distance : 0,
                          !finding.cost, finding.cost, finding.block, finding.view);
    };
    std::sort(findings.begin(), findings.end(),
              [&](const Finding &a, const Finding &b) { return rank(a) < rank(b); });
}

} // namespace

const char *fate_name(Fate fate) {
    constexpr std::array names{"chosen", "lost on cost", "not ready", "no match"};
    return names[static_cast<int>(fate)];
}

Diagnosis diagnose(const Query *statement, const char *text, ParamListInfo params, Depth depth) {
    Preview seen = preview(statement, text, params, depth == Depth::Full);
    if (seen.refusal)
        return {{Finding{{}, {}, Fate::NoMatch, seen.refusal}}, {}};
    if (depth == Depth::Nearest && needs_costs(seen))
        seen = preview(statement, text, params, true);

    Diagnosis diagnosis;
    Vector<Finding> &findings = diagnosis.findings;
    for (const Attempt &attempt : seen.attempts)
        findings.push_back(judge(attempt, seen));
    if (depth == Depth::Full || findings.empty())
        add_untried_views(findings, statement);
    if (findings.empty())
        findings.push_back(
            {{},
             {},
             Fate::NoMatch,
             {"no_view", "no materialized view reads the tables of the statement", "create one"}});
    sort_nearest_first(findings);
    if (depth == Depth::Full)
        diagnosis.base_cost = seen.base_cost;
    return diagnosis;
}

} // namespace mvrewrite
