#include <cmath>
#include <random>

#include "../property.hpp"
#include "compare/comparison.hpp"

namespace gpugauge {
namespace {

using Rounds = std::vector<std::vector<double>>;

Result timed(Rounds rounds) {
  Result result{{.name = "case"}, Status::pass};
  result.time = Timing{.rounds = std::move(rounds)};
  return result;
}

ComparedCase compared(const Result& base, const Result& next, const Settings& settings,
                      double threshold = 0.05) {
  const Report report{.settings = settings};
  return compare_case({.base = &base, .next = &next}, report, report, threshold);
}

Settings in_turns() { return {.pairing = "one run"}; }

TEST(Verdict, OneVerySlowRoundDoesNotHideASlowdown) {
  for (const Settings& settings : {Settings{}, in_turns(), Settings{.in_process = true}}) {
    const Result steady = timed({{1}, {1.001}, {0.999}});
    const Result slow = timed({{2}, {2}, {8}});
    const ComparedCase row = compared(steady, slow, settings);
    EXPECT_EQ(row.verdict, Change::slower);
    EXPECT_GT(row.interval.value().low, 1);
    EXPECT_EQ(compared(slow, steady, settings).verdict, Change::faster);
    EXPECT_EQ(compared(steady, timed({{1.01}, {1.01}, {8}}), settings).verdict, Change::unclear);
  }
}

TEST(Verdict, SlowingARoundNeverTurnsSlowerIntoAnythingElse) {
  std::size_t tried = 0;
  expect_always([&tried] {
    std::mt19937_64 random(any_below(1U << 30U));
    const auto uniform = [&](double most) {
      return std::uniform_real_distribution(0.0, most)(random);
    };
    const double noise = std::pow(10, -uniform(3));
    const auto any_side = [&](std::size_t count, double shift) {
      Rounds rounds(count, std::vector<double>(3, shift));
      for (std::vector<double>& round : rounds) {
        const double offset = uniform(noise);
        for (double& sample : round) sample = std::exp(sample + offset + uniform(noise / 2));
      }
      return timed(rounds);
    };
    const Settings settings =
        std::vector{Settings{}, in_turns(), Settings{.in_process = true}}.at(random() % 3);
    const std::size_t count = 1 + random() % 12;
    const double threshold = uniform(0.1);
    const Result base = any_side(random() % 4 == 0 ? 1 + random() % 12 : count, 0);
    Result next = any_side(count, threshold + uniform(noise));
    bool was_slower = false;
    for (int step = 0; step < 6; ++step) {
      const bool is_slower = compared(base, next, settings, threshold).verdict == Change::slower;
      RC_ASSERT(is_slower || !was_slower);
      RC_ASSERT(is_slower == (compared(next, base, settings, threshold).verdict == Change::faster));
      tried += was_slower ? 1 : 0;
      was_slower = is_slower;
      const double factor = std::exp(std::pow(10, 1 - uniform(4)));
      for (double& sample : next.time.value().rounds[random() % count]) sample *= factor;
    }
  });
  EXPECT_GT(tried, 1000);
}

TEST(Verdict, OnlyRoundsThatTookTurnsArePaired) {
  const Result base = timed({{1, 3, 1}, {2, 2, 5}, {4, 1, 4}});
  const Result next = timed({{1.1, 3.3, 1.1}, {2.2, 2.2, 5.5}, {4.4, 1.1, 4.4}});
  EXPECT_EQ(compared(base, next, in_turns()).verdict, Change::slower);
  EXPECT_EQ(compared(base, next, {}).verdict, Change::unclear);
  Result rival = next;
  rival.name = "another";
  EXPECT_EQ(compared(base, rival, in_turns()).verdict, Change::unclear);
  EXPECT_FALSE(needs_more_rounds(base, next, 0.05));
  EXPECT_FALSE(needs_more_rounds(base, Result{}, 0.05));
}

struct Shares {
  double slower = 0;
  double faster = 0;
  double same = 0;
  double covered = 0;
};

/// Runs of 3 to 12 rounds, as `run --against` makes them. `noise` is that of a round's ratio.
Shares simulate(double ratio, double noise, double threshold) {
  constexpr int runs = 2000;
  std::mt19937_64 random(7);
  std::normal_distribution<double> normal;
  Shares shares;
  for (int run = 0; run < runs; ++run) {
    Result base = timed({});
    Result next = timed({});
    for (int round = 0; round < 12 && (round < 3 || needs_more_rounds(base, next, threshold));
         ++round) {
      const double load = std::exp(0.2 * normal(random));
      base.time.value().rounds.push_back({load});
      next.time.value().rounds.push_back({load * ratio * std::exp(noise * normal(random))});
    }
    const ComparedCase row = compared(base, next, in_turns(), threshold);
    const auto count = [](double& share, bool holds) { share += holds ? 1.0 / runs : 0; };
    count(shares.slower, row.verdict == Change::slower);
    count(shares.faster, row.verdict == Change::faster);
    count(shares.same, row.verdict == Change::same);
    count(shares.covered, row.interval.value().low <= ratio && ratio <= row.interval.value().high);
  }
  return shares;
}

TEST(Verdict, AddingRoundsFindsChangesAndKeepsFalseAlarmsRare) {
  for (const double noise : {0.01, 0.03, 0.05}) {
    const Shares unchanged = simulate(1, noise, 0.05);
    const Shares slowed = simulate(1.1, noise, 0.05);
    EXPECT_LE(unchanged.slower + unchanged.faster, 0.01) << noise;
    EXPECT_GE(slowed.slower, 0.95) << noise;
    EXPECT_GE(std::min(unchanged.covered, slowed.covered), confidence) << noise;
  }
  EXPECT_GE(simulate(1.04, 0.02, 0.02).slower, 0.95);
  EXPECT_GE(simulate(1, 0.02, 0.05).same, 0.99);
}

}  // namespace
}  // namespace gpugauge
