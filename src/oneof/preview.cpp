#include "oneof/preview.h"

#include "catalog/options.h"
#include "config/settings.h"
#include "flatten/inline_functions.h"
#include "oneof/chooser.h"
#include "readiness/live/advice.h"
#include "readiness/standing.h"

extern "C" {
#include "utils/snapmgr.h"
}

namespace mvrewrite {
namespace {

Reason refusal_of(Original &original) {
    if (!original.permitted())
        return {"no_privilege", "the user lacks a privilege that the query needs"};
    if (!settings.enabled)
        return {"disabled", "mvrewrite.enabled is off", "SET mvrewrite.enabled = on"};
    if (rewriting_suspended())
        return {"disabled", "queries are not rewritten inside a refresh or ALTER TABLE",
                "run the query on its own"};
    if (original.has_row_security)
        return {"row_security", "row security applies to a table of the query",
                "run it as a role that the policies do not apply to"};
    return {};
}

// Something under a view that was made live may have been replaced since.
Reason why_no_longer_live(Oid view) {
    if (!stored_options(view).value_or(EnrolmentOptions{}).live)
        return {};
    Reason cause = why_not_live(view);
    if (!cause)
        return {};
    return {cause.code, psprintf("the view is stale, and cannot be live since %s", cause.text),
            cause.fix != nullptr ? cause.fix : refresh_command(view)};
}

void add_outcomes(Preview &result, Chooser &chooser) {
    const Contender &pick = chooser.choose(true);
    for (auto *contender : each<Contender>(chooser.contenders())) {
        if (contender->is_base()) {
            result.base_cost = contender->cost();
            continue;
        }
        const Branch &branch = contender->branch();
        std::optional<Cost> cost;
        if (!contender->dropped())
            cost = contender->cost();
        result.outcomes.push_back(
            {branch.views, branch.query, contender->dropped(), cost, contender == &pick});
    }
}

} // namespace

Preview preview(const Query *statement, const char *text, ParamListInfo params, bool choose,
                const Observer *observer) {
    Query *query = deep_copy(statement);
    inline_functions(query);
    Choice &choice = *Choice::of(Original::of(query, CURSOR_OPT_PARALLEL_OK), params != nullptr);
    Preview result;
    result.refusal = refusal_of(choice.original);
    if (!choice.original.permitted())
        return result;

    Chooser chooser(choice, GetActiveSnapshot(), Moment::Planning, text, params, false);
    Search *search = nullptr;
    chooser.search({.breadth = Breadth::Explain, .observer = observer, .search = &search});
    if (search != nullptr)
        result.attempts = search->attempts;
    if (choose)
        add_outcomes(result, chooser);
    chooser.release();
    return result;
}

Verdict preview_readiness(Oid view) {
    ViewGate gate(GetActiveSnapshot(), Moment::Planning, false);
    Verdict verdict = gate.verdict(view);
    gate.release();
    if (verdict.reason && strcmp(verdict.reason.code, "stale") == 0)
        if (Reason reason = why_no_longer_live(view))
            verdict.reason = reason;
    return verdict;
}

} // namespace mvrewrite
