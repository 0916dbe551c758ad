// A statement after each rule that changed it.
#pragma once

#include "pg/explain_option.h"
#include "pg/memory.h"

namespace mvrewrite {

// The first row is the input, and has no phase. A rule that builds alternatives has a row for each.
struct TraceRow {
    const char *phase = nullptr;
    std::optional<int> pass = {};
    const char *rule = nullptr;
    std::optional<double> milliseconds = {};
    const char *note = nullptr;
    const char *sql = nullptr; // null if it is that of the row before
};

Vector<TraceRow> trace(const Query *statement, const char *text, ParamListInfo params);

// The same, as a section of EXPLAIN's output.
void print_trace(ExplainState *state, const Query *statement, const char *text,
                 ParamListInfo params);

} // namespace mvrewrite
