// The least fixpoint of what is known of the columns of recursive CTEs.
#pragma once

#include <algorithm>
#include <cstddef>

namespace mvrewrite {

constexpr int max_fixpoint_rounds = 100;

struct Fixpoint {
    int rounds = 0; // with the last one, which changed nothing
    bool reached = true;
};

// `bindings` holds a sequence of lattice values for each CTE. `evaluate(i)` returns as many for the
// definition of binding i, given the current contents of `bindings`.
//
// An estimate is true of the rows found so far, and proves something only once a whole round leaves
// it alone; so one that has not settled is thrown away. Nor can one pass stand in for the loop: in
// r(a, b) AS (SELECT 1, 1 UNION ALL SELECT b, NULL FROM r), `a` is still 1 after the second round.
//
// The loop cannot diverge, whatever `evaluate` does: a column is only ever joined with something,
// so it only climbs, and it can climb three times. Every round but the last lifts one of the C
// columns, which makes 3C + 1 rounds at most. The fixed limit bounds the time spent on wide CTEs.
template <class Bindings, class Evaluate>
Fixpoint find_fixpoint(Bindings &bindings, Evaluate &&evaluate) {
    using Element = typename Bindings::value_type::value_type;
    auto fill = [&](Element element) {
        for (auto &binding : bindings)
            std::fill(binding.begin(), binding.end(), element);
    };
    int columns = 0;
    for (const auto &binding : bindings)
        columns += static_cast<int>(binding.size());
    const int limit = std::min(max_fixpoint_rounds, (Element::height + 1) * columns);

    fill(Element::bottom());
    for (int round = 1; round <= limit; round++) {
        bool changed = false;
        for (std::size_t i = 0; i < bindings.size(); i++) {
            const auto found = evaluate(i);
            for (std::size_t column = 0; column < bindings[i].size(); column++) {
                Element &estimate = bindings[i][column];
                changed |= !(found[column] <= estimate);
                estimate = join(estimate, found[column]);
            }
        }
        if (!changed)
            return {round, true};
    }
    fill(Element::top());
    return {limit, false};
}

} // namespace mvrewrite
