#include "pipeline/pipeline.h"

#include "config/settings.h"
#include "pipeline/async_pass.h"
#include "pipeline/disabled_rules.h"
#include "pipeline/plugin_rule.h"
#include "pipeline/strategy.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

// A phase with those of its rules that are to run.
struct Selection {
    const Phase *phase;
    SmallVector<const PhaseRule *, 8> rules = {};
};

Selection select_rules(const Phase &phase, FunctionRef<bool(const PhaseRule &)> wanted) {
    Selection selection{&phase};
    for (const PhaseRule *rule : each<PhaseRule>(phase.rules))
        if (wanted(*rule))
            selection.rules.push_back(rule);
    return selection;
}

bool is_own(const PhaseRule &rule) {
    return rule.own != nullptr;
}

// One run of one phase, in the shape that run_strategy asks for.
class PhaseRun {
public:
    PhaseRun(const Selection &selection, Draft &draft, const Observer *observer)
        : phase_(*selection.phase), rules_(selection.rules.data(), selection.rules.size()),
          draft_(draft), observer_(observer) {}

    Ending run() {
        if (phase_.options.async)
            deadline_ =
                TimestampTzPlusMilliseconds(GetCurrentTimestamp(), int64{settings.async_timeout});
        // The rules of an async phase all see the same query, so they count as one.
        int count = phase_.options.async ? 1 : static_cast<int>(rules_.size());
        PhaseEnd end = run_strategy(phase_.options, count, *this);
        if (end.ending == Ending::Cycle || end.ending == Ending::PassLimit)
            report_unconverged(end);
        return end.ending;
    }

    Effect apply(int index, int pass) {
        CHECK_FOR_INTERRUPTS();
        start_clock();
        return phase_.options.async ? apply_all(pass) : apply_one(*rules_[index], pass);
    }
    void remember() { remembered_ = deep_copy(draft_.query); }
    bool recurs() const { return equal(remembered_, draft_.query); }

private:
    Effect apply_one(const PhaseRule &rule, int pass) {
        if (!(is_own(rule) ? rule.own(draft_)
                           : apply_plugin_rule(rule.name, draft_, rule.plugin->apply)))
            return Effect::None;
        report_change(rule, pass);
        return rule.idempotent ? Effect::Settled : Effect::Changed;
    }

    Effect apply_all(int pass) {
        Effect effect = Effect::None;
        run_async_pass(phase_, rules_, draft_, deadline_, [&](const PhaseRule &rule) {
            effect = Effect::Changed;
            report_change(rule, pass);
            start_clock();
        });
        return effect;
    }

    void start_clock() {
        if (observer_ != nullptr)
            started_ = GetCurrentTimestamp();
    }

    void report_change(const PhaseRule &rule, int pass) const {
        if (observer_ == nullptr)
            return;
        double milliseconds = static_cast<double>(GetCurrentTimestamp() - started_) / 1000;
        (*observer_)({draft_, phase_.name, pass, rule.name, milliseconds});
    }

    // No error: the query is valid after every rule, so planning goes on with what there is.
    void report_unconverged(const PhaseEnd &end) const {
        const char *note = end.ending == Ending::Cycle
                               ? "stopped: the rules return to an earlier form of the query"
                               : "stopped: the limit of passes is reached";
        elog(DEBUG1, "mvrewrite phase \"%s\" %s", phase_.name, note);
        if (observer_ != nullptr)
            (*observer_)({draft_, phase_.name, end.passes, nullptr, 0, note});
    }

    const Phase &phase_;
    std::span<const PhaseRule *const> rules_;
    Draft &draft_;
    const Observer *observer_;
    TimestampTz deadline_ = 0;
    TimestampTz started_ = 0;
    Query *remembered_ = nullptr;
};

// Each of our phases builds on what the earlier ones made of the query. When a plugin replaces the
// query behind them, their own rules run again.
class OwnProgress {
public:
    OwnProgress(Draft &draft, const DisabledRules &disabled, const Observer *observer)
        : draft_(draft), disabled_(disabled), observer_(observer) {}

    void finished(const Phase &phase, Ending ending) {
        if (phases_.empty() && ending == Ending::Converged)
            seen_ = draft_.query;
        phases_.push_back(&phase);
    }

    void catch_up() {
        if (!draft_.changed_by_plugin || phases_.empty() || seen_ == draft_.query)
            return;
        phase_list().start_over(draft_);
        auto wanted = [&](const PhaseRule &rule) { return is_own(rule) && disabled_.allows(rule); };
        for (const Phase *phase : phases_)
            PhaseRun(select_rules(*phase, wanted), draft_, observer_).run();
        seen_ = draft_.query;
    }

private:
    Draft &draft_;
    const DisabledRules &disabled_;
    const Observer *observer_;
    SmallVector<const Phase *, 2> phases_;
    const Query *seen_ = nullptr; // a plugin's change always yields a new Query node
};

void check_may_wait(const Phase &phase) {
    // Nothing could cancel a wait while interrupts are held.
    bool may_wait = INTERRUPTS_CAN_BE_PROCESSED();
    if (may_wait && settings.async_timeout > 0)
        return;
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("cannot run async phase \"%s\" without waiting", phase.name),
            may_wait ? errdetail("mvrewrite.async_timeout is 0.")
                     : errdetail("The query is being planned where it must not wait."),
            errhint("To skip the phase, add it to mvrewrite.disabled_rules."));
}

} // namespace

void run_pipeline(Draft &draft, const RunOptions &options) {
    DisabledRules disabled;
    SmallVector<Selection, 4> selections;
    for (const Phase *phase : each<Phase>(phase_list().phases)) {
        if (!disabled.allows(*phase) || !(options.all_phases || phase->options.every_query))
            continue;
        Selection selection =
            select_rules(*phase, [&](const PhaseRule &rule) { return disabled.allows(rule); });
        if (selection.rules.empty())
            continue;
        if (phase->options.async)
            check_may_wait(*phase);
        if (!all_of(selection.rules, [](const PhaseRule *rule) { return is_own(*rule); }))
            draft.may_assume = false;
        selections.push_back(std::move(selection));
    }

    OwnProgress progress(draft, disabled, options.observer);
    for (const Selection &selection : selections) {
        if (selection.phase->own)
            progress.catch_up();
        Ending ending = PhaseRun(selection, draft, options.observer).run();
        if (selection.phase->own)
            progress.finished(*selection.phase, ending);
    }
    progress.catch_up();
}

// Definitions are cached, so mvrewrite.disabled_rules has no say here.
void analyse_definition(Query *definition) {
    Draft draft{.query = definition, .may_assume = false};
    for (const Phase *phase : each<Phase>(phase_list().phases))
        if (phase->own && phase->options.stage == Stage::Analysis)
            PhaseRun(select_rules(*phase, &is_own), draft, nullptr).run();
    *definition = *draft.query;
}

} // namespace mvrewrite
