// Whether a materialized view may stand for its tables.
#pragma once

namespace mvrewrite {

enum class Readiness {
    Ready,    // populated, and proved exact for the snapshot or within max_staleness
    NotReady, // unpopulated, stale, or locked by a refresh
    Unknown,  // populated, but nothing proves it exact
};

} // namespace mvrewrite
