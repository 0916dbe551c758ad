#include "explain/trace.h"

#include "explain/rewritten_sql.h"
#include "oneof/preview.h"
#include "pg/normal_form.h"
#include "pipeline/pipeline.h"

namespace mvrewrite {
namespace {

class Recorder {
public:
    explicit Recorder(const Query *statement) {
        Query *input = deep_copy(statement);
        rows.push_back({.note = "input", .sql = to_normal_form(input) ? if_new(input) : nullptr});
    }

    void record(const Step &step) {
        TraceRow row{step.phase, step.pass, step.rule, step.milliseconds, step.note};
        const auto &alternatives = static_cast<const Search &>(step.draft).alternatives;
        bool has_built = !alternatives.empty() && !had_alternatives_;
        had_alternatives_ = !alternatives.empty();
        if (!has_built) {
            row.sql = if_new(step.draft.query);
            rows.push_back(row);
            return;
        }
        for (const Alternative &alternative : alternatives) {
            row.note = psprintf("alternative on %s", relation_names(alternative.views));
            row.sql = rewritten_sql(alternative.query, alternative.views);
            rows.push_back(row);
            row.milliseconds.reset();
        }
    }

    Vector<TraceRow> rows;

private:
    const char *if_new(const Query *query) {
        if (equal(query, last_printed_))
            return nullptr;
        last_printed_ = deep_copy(query);
        return to_sql(query);
    }

    const Query *last_printed_ = nullptr;
    bool had_alternatives_ = false;
};

void print_row(ExplainState *state, const TraceRow &row) {
    auto print = [&](const char *label, const char *value) {
        if (value != nullptr)
            ExplainPropertyText(label, value, state);
    };
    print("Phase", row.phase);
    if (row.pass)
        ExplainPropertyInteger("Pass", nullptr, *row.pass, state);
    print("Rule", row.rule);
    if (row.milliseconds && state->summary)
        ExplainPropertyFloat("Time", "ms", *row.milliseconds, 3, state);
    print("Note", row.note);
    print("Query", row.sql);
}

// The text format has no groups, so it takes a heading and indentation.
void print_group(ExplainState *state, const char *heading, FunctionRef<void()> print) {
    if (state->format != EXPLAIN_FORMAT_TEXT)
        return print();
    appendStringInfo(state->str, "%*s%s:\n", state->indent * 2, "", heading);
    state->indent++;
    print();
    state->indent--;
}

} // namespace

Vector<TraceRow> trace(const Query *statement, const char *text, ParamListInfo params) {
    Recorder recorder(statement);
    auto record = [&](const Step &step) { recorder.record(step); };
    Observer observer = record;
    if (Reason refusal = preview(statement, text, params, false, &observer).refusal)
        recorder.rows.push_back({.note = refusal.text});
    return std::move(recorder.rows);
}

void print_trace(ExplainState *state, const Query *statement, const char *text,
                 ParamListInfo params) {
    ExplainOpenGroup("Rewrite Trace", "Rewrite Trace", false, state);
    print_group(state, "Rewrite Trace", [&] {
        int number = 0;
        for (const TraceRow &row : trace(statement, text, params)) {
            ExplainOpenGroup("Step", nullptr, true, state);
            print_group(state, psprintf("Step %d", number++), [&] { print_row(state, row); });
            ExplainCloseGroup("Step", nullptr, true, state);
        }
    });
    ExplainCloseGroup("Rewrite Trace", "Rewrite Trace", false, state);
}

} // namespace mvrewrite
