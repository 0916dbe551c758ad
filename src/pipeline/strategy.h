// How often the rules of a phase run. Needs no server.
#pragma once

#include <bit>

#include "mvrewrite/phase_options.h"

namespace mvrewrite {

enum class Effect {
    None,
    Changed,
    Settled, // changed, and running the same rule on the result would do nothing
};

enum class Ending { Converged, RanOnce, Cycle, PassLimit };

struct PhaseEnd {
    Ending ending;
    int passes;
};

// Nearly every phase converges sooner, and so never pays for a copy of the query.
constexpr int first_watched_pass = 4;

// Runs rules 0 to count - 1 in turn, until each has seen the current query. `rules` offers:
//
//   Effect apply(int rule, int pass)
//   void remember()    keeps a copy of the query
//   bool recurs()      is the query equal to that copy?
//
// One copy, renewed whenever the number of passes has doubled, finds a cycle of any length (Brent).
template <class Rules>
PhaseEnd run_strategy(const PhaseOptions &options, int count, Rules &rules) {
    int yet_to_see = count;
    for (int pass = 1;; pass++) {
        for (int rule = 0; rule < count && yet_to_see > 0; rule++) {
            Effect effect = rules.apply(rule, pass);
            if (effect != Effect::None)
                yet_to_see = count;
            if (effect != Effect::Changed)
                yet_to_see--;
        }
        if (yet_to_see == 0)
            return {Ending::Converged, pass};
        if (options.strategy == Strategy::Once)
            return {Ending::RanOnce, pass};
        if (pass > first_watched_pass && rules.recurs())
            return {Ending::Cycle, pass};
        if (pass >= options.max_passes)
            return {Ending::PassLimit, pass};
        if (pass >= first_watched_pass && std::has_single_bit(static_cast<unsigned>(pass)))
            rules.remember();
    }
}

} // namespace mvrewrite
