// The order of phases, as plugins insert them.
#include <deque>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "pipeline/placement.h"

namespace mvrewrite {
namespace {

class Placing : public testing::Test {
protected:
    struct Phase {
        const char *name;
        PhaseOptions options;
    };

    Placing() {
        add("analysis", {});
        add("optimization", {.stage = Stage::Optimization});
    }

    Misplaced add(const char *name, const PhaseOptions &options) {
        Placement placement = place_phase(phases_, options);
        if (placement.fault == Misplaced::No)
            phases_.insert(phases_.begin() + placement.index,
                           &storage_.emplace_back(Phase{name, options}));
        return placement.fault;
    }

    std::string order() const {
        std::string names;
        for (const Phase *phase : phases_)
            names += (names.empty() ? "" : " ") + std::string(phase->name);
        return names;
    }

private:
    std::deque<Phase> storage_;
    std::vector<const Phase *> phases_;
};

TEST_F(Placing, WithoutAnchorAPhaseEndsItsStage) {
    add("o1", {.stage = Stage::Optimization});
    add("a1", {});
    add("o2", {.stage = Stage::Optimization});
    add("a2", {});
    EXPECT_EQ(order(), "analysis a1 a2 optimization o1 o2");
}

TEST_F(Placing, APhaseStandsNextToItsAnchor) {
    add("a", {.before = "analysis"});
    add("b", {.before = "analysis"});
    add("c", {.after = "analysis"});
    add("d", {.after = "analysis"});
    add("e", {.after = "a"});
    EXPECT_EQ(order(), "a e b analysis d c optimization");
}

TEST_F(Placing, AnAnchorOfTheOtherStageServesAtTheBorder) {
    add("a", {.before = "optimization"});
    add("o", {.stage = Stage::Optimization, .after = "a"});
    EXPECT_EQ(order(), "analysis a o optimization");
}

TEST_F(Placing, StagesNeverInterleave) {
    EXPECT_EQ(add("a", {.after = "optimization"}), Misplaced::OutOfStage);
    EXPECT_EQ(add("o", {.stage = Stage::Optimization, .before = "analysis"}),
              Misplaced::OutOfStage);
    add("last_analysis", {});
    EXPECT_EQ(add("o", {.stage = Stage::Optimization, .after = "analysis"}), Misplaced::OutOfStage);
    EXPECT_EQ(order(), "analysis last_analysis optimization");
}

TEST_F(Placing, BadAnchorsAreRefused) {
    EXPECT_EQ(add("a", {.before = "nowhere"}), Misplaced::MissingAnchor);
    EXPECT_EQ(add("a", {.after = "a"}), Misplaced::MissingAnchor);
    EXPECT_EQ(add("a", {.before = "optimization", .after = "analysis"}), Misplaced::TwoAnchors);
}

} // namespace
} // namespace mvrewrite
