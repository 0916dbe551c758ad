#include "oneof/explain_choice.h"

namespace mvrewrite {
namespace {

// Like the plan's own relations, views have their schema only under VERBOSE.
const char *view_name(Oid view, const ExplainState *output) {
    const char *name = get_rel_name(view);
    if (name == nullptr)
        return "(dropped)";
    const char *schema = output->verbose ? get_namespace_name(get_rel_namespace(view)) : nullptr;
    return quote_qualified_identifier(schema, name);
}

List *view_names(const Contender &contender, const ExplainState *output) {
    List *names = NIL;
    for (Oid view : each_oid(contender.branch().views))
        names = lappend(names, const_cast<char *>(view_name(view, output)));
    return names;
}

const char *label(const Contender &contender, const ExplainState *output) {
    const char *text = nullptr;
    for (const char *name : each<char>(view_names(contender, output)))
        text = text != nullptr ? psprintf("%s + %s", text, name) : name;
    return text != nullptr ? text : "base";
}

// auto_explain plans nothing for show, so a candidate may have no cost.
const Plan *shown_plan(const Contender &contender, const ExplainState *output) {
    const auto &plan = contender.branch().plan;
    return output->costs && plan && !contender.dropped() ? plan->statement->planTree : nullptr;
}

void print_line(int number, const Contender &contender, ExplainState *output) {
    const char *line = label(contender, output);
    if (!contender.is_base())
        line = psprintf("%s, %s", line, readiness_name(contender.readiness()));
    if (contender.dropped())
        line = psprintf("%s, dropped: %s", line, contender.dropped().text);
    if (const Plan *plan = shown_plan(contender, output))
        line = psprintf("%s  (cost=%.2f rows=%.0f)", line, plan->total_cost, plan->plan_rows);
    ExplainPropertyText(psprintf("Candidate %d", number), line, output);
}

void print_group(int number, const Contender &contender, ExplainState *output) {
    ExplainOpenGroup("Candidate", nullptr, true, output);
    ExplainPropertyInteger("Branch", nullptr, number, output);
    ExplainPropertyText("Kind", contender.is_base() ? "Base" : "Materialized", output);
    if (!contender.is_base()) {
        ExplainPropertyList("Views", view_names(contender, output), output);
        ExplainPropertyText("Readiness", readiness_name(contender.readiness()), output);
    }
    if (Reason reason = contender.dropped()) {
        ExplainPropertyText("Dropped", reason.text, output);
        ExplainPropertyText("Reason Code", reason.code, output);
    }
    if (const Plan *plan = shown_plan(contender, output)) {
        ExplainPropertyFloat("Cost", nullptr, plan->total_cost, 2, output);
        ExplainPropertyFloat("Rows", nullptr, plan->plan_rows, 0, output);
    }
    ExplainCloseGroup("Candidate", nullptr, true, output);
}

} // namespace

const char *readiness_name(Readiness readiness) {
    constexpr std::array names{"Ready", "NotReady", "Unknown"};
    return names[static_cast<int>(readiness)];
}

void explain_choice(const List *contenders, const Contender *pick, ExplainState *output) {
    bool as_text = output->format == EXPLAIN_FORMAT_TEXT;
    int chosen = 0;
    ExplainOpenGroup("Candidates", "Candidates", false, output);
    for (int number = 0; const auto *contender : each<Contender>(contenders)) {
        (as_text ? print_line : print_group)(number, *contender, output);
        if (contender == pick)
            chosen = number;
        number++;
    }
    ExplainCloseGroup("Candidates", "Candidates", false, output);
    if (!as_text)
        ExplainPropertyInteger("Chosen Branch", nullptr, chosen, output);
    ExplainPropertyText("Choice", label(*pick, output), output);
}

} // namespace mvrewrite
