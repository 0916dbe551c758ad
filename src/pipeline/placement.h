// Where a new phase goes among the others. Needs no server.
#pragma once

#include <algorithm>
#include <iterator>
#include <string_view>

#include "mvrewrite/phase_options.h"

namespace mvrewrite {

enum class Misplaced { No, TwoAnchors, MissingAnchor, OutOfStage };

struct Placement {
    Misplaced fault = Misplaced::No;
    int index = 0;
};

// `phases` is a range of pointers to something with a `name` and `options`, ordered by stage.
template <class Phases>
Placement place_phase(const Phases &phases, const PhaseOptions &options) {
    auto index_of = [&](auto test) {
        auto found = std::find_if(phases.begin(), phases.end(), test);
        return static_cast<int>(std::distance(phases.begin(), found));
    };
    int stage_begin = index_of([&](auto *phase) { return phase->options.stage >= options.stage; });
    int stage_end = index_of([&](auto *phase) { return phase->options.stage > options.stage; });

    if (options.before != nullptr && options.after != nullptr)
        return {Misplaced::TwoAnchors};
    const char *anchor = options.before != nullptr ? options.before : options.after;
    if (anchor == nullptr)
        return {Misplaced::No, stage_end};

    int index = index_of([&](auto *phase) { return std::string_view(phase->name) == anchor; });
    if (index == std::distance(phases.begin(), phases.end()))
        return {Misplaced::MissingAnchor};
    if (options.after != nullptr)
        index++;
    if (index < stage_begin || index > stage_end)
        return {Misplaced::OutOfStage};
    return {Misplaced::No, index};
}

} // namespace mvrewrite
