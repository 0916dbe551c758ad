// Whether a materialized view may stand for its tables, and how a plugin settles that for the views
// of which mvrewrite cannot tell.
#pragma once

#include "mvrewrite/registry.h"

extern "C" {
#include "utils/snapshot.h"
}

namespace mvrewrite {

enum class Readiness {
    Ready,    // populated, and proved exact for the snapshot or within max_staleness
    NotReady, // unpopulated, stale, or locked by a refresh
    Unknown,  // populated, but nothing proves it exact
};

// Readiness is checked twice: when a statement is planned, and whenever its plan is started.
enum class Moment { Planning, ExecutorStart };

struct ReadinessQuestion {
    Oid view; // Unknown, and locked
    Snapshot snapshot;
    Moment moment; // only the answer at ExecutorStart is final
};

struct ReadinessProvider : Registration {
    static constexpr const char *kind = "readiness provider";
    // Ready vouches for the view, NotReady vetoes it, and Unknown abstains. A veto outweighs.
    using Callback = Readiness (*)(const ReadinessQuestion &);

    Callback answer;
};

inline void add_readiness_provider(const char *name, ReadinessProvider::Callback answer) {
    publish(name, ReadinessProvider{{}, answer});
}

} // namespace mvrewrite
