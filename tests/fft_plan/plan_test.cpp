#include "fft_plan/plan.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "fft_plan/chirp.hpp"
#include "fft_plan/factors.hpp"
#include "fft_plan/launches.hpp"
#include "fft_plan/roots.hpp"
#include "fft_plan/shared_layout.hpp"
#include "gpugauge/random.hpp"

namespace gpugauge::fft {
namespace {

constexpr Limits hopper{.block_shared_bytes = 227U << 10U, .unit_shared_bytes = 228U << 10U};
constexpr Chip h100{.units = 132, .cache_bytes = 50U << 20U};
constexpr Limits small_gpu{.block_threads = 256,
                           .block_shared_bytes = 32U << 10U,
                           .unit_shared_bytes = 64U << 10U,
                           .can_split_exchange = true};

void expect_runnable(const Stage& stage, const Limits& limits) {
  const Schedule& schedule = stage.schedule;
  EXPECT_LE(schedule.threads(), limits.block_threads);
  EXPECT_LE(shared_bytes(stage, shared_layout(stage, limits)), limits.block_shared_bytes);
  EXPECT_TRUE(schedule.exchange_turns == 1 || limits.can_split_exchange);
  EXPECT_EQ(schedule.convolves, rough_part(stage.length) > 1);
  EXPECT_TRUE(schedule.convolves ? schedule.size() >= stage.length
                                 : schedule.size() == stage.length);
}

TEST(Plan, SeededProblemsFitEachDeviceAndTheirStagesJoinUp) {
  const Random random(7);
  for (std::size_t i = 0; i < 300; ++i) {
    const auto length = static_cast<std::size_t>(std::exp2(24 * random.unit(i)));
    const Transform transform{
        .shape = i % 7 == 0 ? std::vector{length % 9001 + 1, i % 5 + 1} : std::vector{length},
        .batch = 3,
        .kind = static_cast<Kind>(i % 5),
        .is_f64 = i % 3 == 0};
    const Limits& limits = i % 2 == 0 ? hopper : small_gpu;
    SCOPED_TRACE(i);
    std::size_t bytes = transform.batch * transform.input_reals() * transform.real_bytes();
    for (const Stage& stage : plan_stages(transform, limits)) {
      expect_runnable(stage, limits);
      EXPECT_EQ(stage.rows * stage.in_row_bytes(), bytes);
      bytes = stage.rows * stage.out_row_bytes();
    }
    EXPECT_EQ(bytes, transform.batch * transform.output_reals() * transform.real_bytes());
  }
}

TEST(Plan, TakesAsFewTripsThroughMemoryAsTheDeviceAllows) {
  const auto trips = [](std::size_t length, const Limits& limits) {
    return plan_stages({.shape = {length}, .kind = Kind::c2c}, limits).size();
  };
  EXPECT_EQ(trips(16384, hopper), 1);
  EXPECT_EQ(trips(16384, small_gpu), 2);
  EXPECT_EQ(trips(9973, hopper), 1);
  EXPECT_EQ(trips(std::size_t{1009} * 1024, hopper), 2);
  EXPECT_EQ(trips(100003, hopper), 4);
}

TEST(Plan, ExchangesByHalvesOnlyWhereRealPartsAloneDoNotFit) {
  constexpr Limits limits{.unit_shared_bytes = 192U << 10U, .can_split_exchange = true};
  const auto turns = [&](std::size_t length, bool is_f64) {
    const auto stages = plan_stages({{length}, 1, Kind::c2c, is_f64}, limits);
    EXPECT_EQ(stages.size(), 1);
    expect_runnable(stages.front(), limits);
    return stages.front().schedule.exchange_turns;
  };
  EXPECT_EQ(turns(4096, false), 1);
  EXPECT_EQ(turns(8192, false), 2);
  EXPECT_EQ(turns(16384, false), 4);
  EXPECT_EQ(turns(8192, true), 4);
}

TEST(Launches, FuseOnlyWhereTheBatchOverflowsTheCacheAndARowDoesNot) {
  const auto launches = [](std::size_t length, std::size_t batch) {
    return plan_launches({.shape = {length}, .batch = batch, .kind = Kind::c2c}, hopper, h100);
  };
  EXPECT_EQ(launches(65536, 8).size(), 2);
  EXPECT_EQ(launches(1U << 22U, 64).front().stages.size(), 1);

  const std::vector<Launch> fused = launches(40000, 1001);
  ASSERT_EQ(fused.size(), 1);
  const Fusion fusion = fused.front().fusion.value_or(Fusion{});
  EXPECT_GE(fusion.groups * fusion.first_rows, 1001);
  // Otherwise a block would wait for one that starts after it.
  EXPECT_GT(fusion.ring_groups, fusion.lag);
  EXPECT_LT(fusion.ring_groups * fused.front().group_ring_bytes(), h100.cache_bytes / 2);
}

TEST(SharedLayout, PadsAPowerOfTwoOutOfOneBank) {
  const Stage stage = plan_stages({.shape = {4096}, .kind = Kind::c2c}, hopper).front();
  EXPECT_EQ(shared_layout(stage, hopper).digit_pitch % 2, 1);
}

TEST(Roots, QuarterTurnsAreExact) {
  EXPECT_EQ(root_of_unity(3, 12), std::complex<long double>(0, -1));
  EXPECT_EQ(root_of_unity(18, 12), std::complex<long double>(-1, 0));
}

TEST(Roots, TheChirpFilterIsItsDefinition) {
  constexpr int length = 37;
  constexpr int padded = 84;
  const auto filter = chirp_filter<long double>(length, padded);
  for (int k = 0; k < padded; ++k) {
    std::complex<long double> sum;
    for (int j = 1 - length; j < length; ++j) {
      const long double turns = 0.5L * j * j / length - 1.0L * j * k / padded;
      sum += std::polar(1.0L / padded, 2 * std::numbers::pi_v<long double> * turns);
    }
    EXPECT_LT(std::abs(filter[k] - sum), 1e-17L);
  }
}

}  // namespace
}  // namespace gpugauge::fft
