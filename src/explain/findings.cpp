#include "explain/findings.h"

#include <tuple>

#include "catalog/enrolment.h"
#include "config/settings.h"
#include "explain/dependent_views.h"
#include "explain/rewritten_sql.h"
#include "explain/view_places.h"
#include "oneof/preview.h"
#include "pg/catalog_row.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

const Outcome *winner(const Preview &preview) {
    for (const Outcome &outcome : preview.outcomes)
        if (outcome.chosen)
            return &outcome;
    return nullptr;
}

// Does the alternative read the view in that block, or a view that is built on it?
bool places(const Outcome &outcome, Oid view, std::optional<int> block) {
    if (!list_member_oid(outcome.views, view))
        return false;
    ViewPlaces found(outcome.query);
    return !block || !found.block_of(view) ||
           list_member_oid(found.views_in(*block).value_or(NIL), view);
}

// Of the alternatives that do, the one that came closest to being run.
const Outcome *best_outcome(const Preview &preview, Oid view, std::optional<int> block) {
    auto rank = [](const Outcome &outcome) {
        return std::tuple(!outcome.chosen, !outcome.cost, outcome.cost);
    };
    const Outcome *best = nullptr;
    for (const Outcome &outcome : preview.outcomes)
        if (places(outcome, view, block) && (!best || rank(outcome) < rank(*best)))
            best = &outcome;
    return best;
}

// The name of a table that the statement reads and the view is enrolled on, or null.
const char *shared_table(const Query *statement, Oid view) {
    const char *name = nullptr;
    any_node(statement, [&](Node *node) {
        auto *rte = as<RangeTblEntry>(node);
        if (rte != nullptr && rte->rtekind == RTE_RELATION &&
            any_of(views_on(rte->relid), [&](const Enrolment &on) { return on.view == view; }))
            name = relation_names(list_make1_oid(rte->relid));
        return name != nullptr;
    });
    return name;
}

// The views that answer the block in the statement that would be run.
const List *rivals(const Preview &preview, std::optional<int> block) {
    const Outcome *chosen = winner(preview);
    if (chosen == nullptr)
        return NIL;
    return block ? ViewPlaces(chosen->query).views_in(*block).value_or(chosen->views)
                 : chosen->views;
}

Reason lost_on_cost(const Finding &finding, const List *rivals) {
    const char *prefers = psprintf("cost function \"%s\" prefers", settings.cost_function);
    if (rivals != NIL)
        return {"cost", psprintf("%s %s", prefers, relation_names(rivals))};

    const char *text = psprintf("%s the query's own tables", prefers);
    if (preview_readiness(*finding.view).repair != nullptr)
        return {"cost", psprintf("%s to the view and its pending changes", text),
                psprintf("SELECT mvrewrite.refresh(%s)",
                         quote_literal_cstr(qualified_name(*finding.view)))};
    if (const char *table = shared_table(finding.rewritten, *finding.view))
        return {
            "cost", psprintf("%s, since the view leaves part of %s to be read", text, table),
            psprintf("widen the view to all rows and columns of %s that the query needs", table)};
    return {"cost", text,
            "analyze or index the view, or set mvrewrite.cost_function to prefer_views"};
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

    std::optional<int> block = ViewPlaces(attempt.query).block_of(attempt.view);
    const Outcome *outcome = best_outcome(preview, attempt.view, block);
    bool chosen = outcome != nullptr && outcome->chosen;
    if (!chosen)
        finding.reason = outcome && outcome->reason ? outcome->reason : why_unusable(attempt.view);
    if (finding.reason) {
        finding.fate = Fate::NotReady;
        return finding;
    }

    finding.fate = chosen ? Fate::Chosen : Fate::LostOnCost;
    finding.cost = outcome ? outcome->cost : std::nullopt;
    finding.rewritten = outcome ? outcome->query : attempt.query;
    finding.views = outcome ? outcome->views : list_make1_oid(attempt.view);
    if (!chosen)
        finding.reason = lost_on_cost(finding, rivals(preview, block));
    return finding;
}

bool needs_costs(const Preview &preview) {
    return any_of(preview.attempts, [](const Attempt &attempt) {
        return !attempt.reason && !why_unusable(attempt.view);
    });
}

bool mentions(const Vector<Finding> &findings, Oid view) {
    return any_of(findings, [&](const Finding &finding) { return finding.view == view; });
}

// A view on a view is tried only on the statement that reads the inner one.
void add_stacked_views(Vector<Finding> &findings, const Preview &preview) {
    for (const Outcome &outcome : preview.outcomes)
        for (Oid view : each_oid(outcome.views))
            if (!mentions(findings, view)) {
                findings.push_back(judge({view, 0, {}, 0, outcome.query}, preview));
                findings.back().block.reset();
            }
}

Reason why_untried(Oid view, const Query *statement) {
    // The search knows only the views that are enrolled on its tables.
    if (shared_table(statement, view) == nullptr)
        if (Reason reason = preview_readiness(view).reason)
            return reason;
    if (*settings.disabled_rules != '\0')
        return {"rules_disabled", "some rules are switched off", "RESET mvrewrite.disabled_rules"};
    return {"not_tried", "no part of the statement has a form that a view serves"};
}

void add_untried_views(Vector<Finding> &findings, const Query *statement) {
    for (Oid view : dependent_views(statement))
        if (!mentions(findings, view))
            findings.push_back({view, {}, Fate::NoMatch, why_untried(view, statement), INT_MAX});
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
    statement = with_labelled_blocks(statement);
    Preview seen = preview(statement, text, params, depth == Depth::Full);
    if (seen.refusal)
        return {{Finding{{}, {}, Fate::NoMatch, seen.refusal}}, {}};
    if (depth == Depth::Nearest && needs_costs(seen))
        seen = preview(statement, text, params, true);

    Diagnosis diagnosis;
    Vector<Finding> &findings = diagnosis.findings;
    for (const Attempt &attempt : seen.attempts)
        findings.push_back(judge(attempt, seen));
    add_stacked_views(findings, seen);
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
