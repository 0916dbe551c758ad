// The laws of the lattice, over every element of a small domain, and the fixpoint with its cap.
#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "knowledge/fixpoint.h"
#include "knowledge/lattice.h"

namespace mvrewrite {
namespace {

using Known = Lattice<int>;
using Columns = std::vector<Known>;
using Bindings = std::vector<Columns>;

const Known one = Known::constant(1);
const Known two = Known::constant(2);
const Columns domain = {Known::bottom(),    Known::null(),     Known::error(), one, two,
                        Known::constant(3), Known::not_null(), Known::top()};

// The outcomes that an element allows: NULL, an error, 1, 2, 3, and any other value.
unsigned meaning(const Known &known) {
    if (known.is_constant())
        return 2U << known.value();
    if (known.is_null() || known.is_error())
        return known.is_null() ? 0b000001 : 0b000010;
    return known.is_bottom() ? 0 : 0b111110 | static_cast<unsigned>(known.is_top());
}

template <class Law>
void for_all(Law law) {
    for (const Known &a : domain)
        for (const Known &b : domain)
            for (const Known &c : domain)
                EXPECT_TRUE(law(a, b, c)) << meaning(a) << ' ' << meaning(b) << ' ' << meaning(c);
}

TEST(Lattice, OrderIsInclusionOfOutcomes) {
    for_all([](auto a, auto b, auto) { return (a <= b) == ((meaning(a) & ~meaning(b)) == 0); });
    for_all([](auto a, auto b, auto) { return (a == b) == (meaning(a) == meaning(b)); });
}

TEST(Lattice, JoinIsTheLeastUpperBound) {
    for_all([](auto a, auto b, auto c) { return (a <= c && b <= c) == (join(a, b) <= c); });
}

TEST(Lattice, MeetIsTheGreatestLowerBound) {
    for_all([](auto a, auto b, auto c) { return (c <= a && c <= b) == (c <= meet(a, b)); });
}

TEST(Lattice, Commutative) {
    for_all([](auto a, auto b, auto) { return join(a, b) == join(b, a); });
    for_all([](auto a, auto b, auto) { return meet(a, b) == meet(b, a); });
}

TEST(Lattice, Associative) {
    for_all([](auto a, auto b, auto c) { return join(join(a, b), c) == join(a, join(b, c)); });
    for_all([](auto a, auto b, auto c) { return meet(meet(a, b), c) == meet(a, meet(b, c)); });
}

TEST(Lattice, IdempotentAndAbsorbing) {
    for_all([](auto a, auto, auto) { return join(a, a) == a && meet(a, a) == a; });
    for_all([](auto a, auto b, auto) { return join(a, meet(a, b)) == a; });
    for_all([](auto a, auto b, auto) { return meet(a, join(a, b)) == a; });
}

TEST(Lattice, Bounded) {
    for_all([](auto a, auto, auto) { return join(a, Known::bottom()) == a; });
    for_all([](auto a, auto, auto) { return meet(a, Known::top()) == a; });
}

TEST(Lattice, NullnessIsMonotonicAndKeepsNull) {
    for_all([](auto a, auto b, auto) { return !(a <= b) || a.nullness() <= b.nullness(); });
    for_all([](auto a, auto, auto) { return a.never_null() == ((meaning(a) & 1) == 0); });
    for_all([](auto a, auto, auto) { return a.nullness().never_null() == a.never_null(); });
}

int steps_above(const Known &low) {
    int most = 0;
    for (const Known &high : domain)
        if (low <= high && low != high)
            most = std::max(most, 1 + steps_above(high));
    return most;
}

TEST(Lattice, Height) {
    EXPECT_EQ(steps_above(Known::bottom()), Known::height);
}

// r(c1, ..., cn) AS (SELECT 1, ..., 1 UNION ALL SELECT c2, ..., cn, last FROM r)
Columns shifted(const Columns &r, const Known &last) {
    Columns found(r.size(), one);
    for (std::size_t i = 0; i < r.size() && !r[0].is_bottom(); i++)
        found[i] = join(one, i + 1 < r.size() ? r[i + 1] : last);
    return found;
}

Fixpoint solve_shift(Bindings &bindings, const Known &last) {
    return find_fixpoint(bindings, [&](std::size_t i) { return shifted(bindings[i], last); });
}

TEST(Fixpoint, AConstantSurvives) {
    Bindings bindings{Columns(3, Known::top())};
    Fixpoint fixpoint = solve_shift(bindings, one);
    EXPECT_TRUE(fixpoint.reached);
    EXPECT_EQ(fixpoint.rounds, 2);
    EXPECT_EQ(bindings[0], Columns(3, one));
}

TEST(Fixpoint, AChangeTravelsOneColumnARound) {
    Bindings bindings{Columns(98, Known::top())};
    Fixpoint fixpoint = solve_shift(bindings, two);
    EXPECT_TRUE(fixpoint.reached);
    EXPECT_EQ(fixpoint.rounds, max_fixpoint_rounds);
    EXPECT_EQ(bindings[0], Columns(98, Known::not_null()));
}

TEST(Fixpoint, PastTheCapNothingIsKnownOfAnyBinding) {
    Bindings bindings{Columns(99, Known::top()), Columns(1, Known::top())};
    Fixpoint fixpoint = solve_shift(bindings, two);
    EXPECT_FALSE(fixpoint.reached);
    EXPECT_EQ(fixpoint.rounds, max_fixpoint_rounds);
    EXPECT_EQ(bindings, (Bindings{Columns(99, Known::top()), Columns(1, Known::top())}));
}

TEST(Fixpoint, ABindingSeesThoseBeforeItInTheSameRound) {
    Bindings bindings(3, Columns(1, Known::top()));
    Fixpoint fixpoint = find_fixpoint(
        bindings, [&](std::size_t i) { return i == 0 ? Columns{two} : bindings[i - 1]; });
    EXPECT_EQ(fixpoint.rounds, 2);
    EXPECT_EQ(bindings[2], Columns{two});
}

// Every sequence of answers that a definition of one column could give, monotonic or not.
TEST(Fixpoint, FourRoundsAColumnSuffice) {
    for (std::size_t sequence = 0; sequence < 8UL * 8 * 8 * 8; sequence++) {
        Bindings bindings{Columns(1, Known::top())};
        std::size_t rest = sequence;
        auto next = [&](std::size_t) { return Columns{domain[std::exchange(rest, rest / 8) % 8]}; };
        EXPECT_TRUE(find_fixpoint(bindings, next).reached) << sequence;
    }
}

// The shortcut: start from the top, and keep what one pass over the rows seen so far shows.
TEST(Fixpoint, AbsorbingOnePassIsUnsound) {
    Columns shortcut(3, Known::top());
    Columns pass = shifted(Columns(3, one), Known::null());
    for (std::size_t i = 0; i < shortcut.size(); i++)
        shortcut[i] = meet(shortcut[i], pass[i]);

    Bindings bindings{Columns(3, Known::top())};
    solve_shift(bindings, Known::null());

    Columns row(3, one);
    for (int step = 0; step < 3; step++)
        row = {row[1], row[2], Known::null()};
    EXPECT_FALSE(row[0] <= shortcut[0]);
    EXPECT_TRUE(row[0] <= bindings[0][0]);
}

} // namespace
} // namespace mvrewrite
