// The strategies of a phase, on a "query" that is a number.
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "pipeline/strategy.h"

namespace mvrewrite {
namespace {

struct Rules {
    std::vector<std::function<int(int)>> functions;
    int query = 0;
    Effect effect_of_change = Effect::Changed;
    std::string calls = {};
    int copies = 0;
    int copy = -1;

    Effect apply(int rule, int) {
        calls += static_cast<char>('a' + rule);
        int before = std::exchange(query, functions[rule](query));
        return query == before ? Effect::None : effect_of_change;
    }
    void remember() {
        copy = query;
        copies++;
    }
    bool recurs() const { return copy == query; }

    PhaseEnd run(Strategy strategy, int max_passes = 32) {
        return run_strategy({.strategy = strategy, .max_passes = max_passes},
                            static_cast<int>(functions.size()), *this);
    }
};

int keep(int query) {
    return query;
}
int grow(int query) {
    return query + 1;
}
auto grow_to(int limit) {
    return [=](int query) { return std::min(query + 1, limit); };
}

TEST(Once, RunsEachRuleOnceInOrder) {
    Rules rules{{grow, keep, grow}};
    EXPECT_EQ(rules.run(Strategy::Once).ending, Ending::RanOnce);
    EXPECT_EQ(rules.calls, "abc");
    EXPECT_EQ(rules.query, 2);
}

TEST(FixedPoint, NeedsOnePassWhenNothingChanges) {
    Rules rules{{keep, keep, keep}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint).ending, Ending::Converged);
    EXPECT_EQ(rules.calls, "abc");
}

TEST(FixedPoint, ConvergesWithoutRules) {
    EXPECT_EQ(Rules{}.run(Strategy::FixedPoint).ending, Ending::Converged);
}

TEST(FixedPoint, EndsInMidPassOnceEveryRuleHasSeenTheQuery) {
    Rules rules{{keep, grow_to(1), keep}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint).passes, 2);
    EXPECT_EQ(rules.calls, "abcab");
}

TEST(FixedPoint, DoesNotShowAnIdempotentRuleItsOwnResult) {
    Rules rules{{keep, grow_to(1), keep}, 0, Effect::Settled};
    rules.run(Strategy::FixedPoint);
    EXPECT_EQ(rules.calls, "abca");
}

TEST(FixedPoint, LetsALaterRuleFeedAnEarlierOne) {
    Rules rules{{[](int query) { return query == 1 ? 7 : query; },
                 [](int query) { return query == 0 ? 1 : query; }}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint).ending, Ending::Converged);
    EXPECT_EQ(rules.query, 7);
}

TEST(FixedPoint, CopiesNothingWhenItConvergesSoon) {
    Rules rules{{grow_to(first_watched_pass - 1)}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint).ending, Ending::Converged);
    EXPECT_EQ(rules.copies, 0);
}

TEST(FixedPoint, DoesNotMistakeSlowProgressForACycle) {
    Rules rules{{grow_to(31)}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint).ending, Ending::Converged);
    EXPECT_EQ(rules.query, 31);
}

TEST(FixedPoint, StopsAtThePassLimit) {
    Rules rules{{grow}};
    EXPECT_EQ(rules.run(Strategy::FixedPoint, 10).ending, Ending::PassLimit);
    EXPECT_EQ(rules.query, 10);
}

TEST(FixedPoint, FindsTwoRulesThatUndoEachOther) {
    Rules rules{{grow, [](int query) { return query - 1; }}};
    PhaseEnd end = rules.run(Strategy::FixedPoint);
    EXPECT_EQ(end.ending, Ending::Cycle);
    EXPECT_EQ(end.passes, first_watched_pass + 1);
}

TEST(FixedPoint, FindsCyclesOfAnyLengthAfterAnyApproach) {
    for (int approach = 0; approach < 40; approach++)
        for (int length = 2; length < 40; length++) {
            Rules rules{{[=](int query) { return query + 1 < length ? query + 1 : 0; }}, -approach};
            PhaseEnd end = rules.run(Strategy::FixedPoint, 1000);
            ASSERT_EQ(end.ending, Ending::Cycle);
            ASSERT_LE(end.passes, 3 * (approach + length) + first_watched_pass);
        }
}

} // namespace
} // namespace mvrewrite
