// Where a phase of the planning pipeline stands, and how it runs its rules.
#pragma once

namespace mvrewrite {

// All analysis phases come before all optimization phases.
enum class Stage { Analysis, Optimization };

enum class Strategy {
    Once,       // each rule once, in order
    FixedPoint, // until no rule changes the query, the query recurs, or max_passes is reached
};

struct PhaseOptions {
    Stage stage = Stage::Analysis;
    bool async = false;
    Strategy strategy = Strategy::Once;
    int max_passes = 32;
    bool enabled = true;
    bool every_query = false; // also those on tables without views
    // At most one of these names another phase. With neither, the phase ends its stage.
    const char *before = nullptr;
    const char *after = nullptr;
};

} // namespace mvrewrite
