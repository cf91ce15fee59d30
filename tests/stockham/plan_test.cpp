#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "planner.hpp"

namespace stockham {
namespace {

constexpr Target hopper{.block_shared_bytes = 227U << 10U,
                        .unit_shared_bytes = 228U << 10U,
                        .units = 132,
                        .cache_bytes = 50U << 20U,
                        .has_ordered_blocks = true};
constexpr Target small_gpu{.block_threads = 256,
                           .block_shared_bytes = 32U << 10U,
                           .unit_shared_bytes = 64U << 10U,
                           .splits_exchanges = true};

void expect_runnable(const Stage& stage, const Target& target) {
  const Schedule& schedule = stage.schedule;
  EXPECT_LE(schedule.threads(), target.block_threads);
  EXPECT_LE(shared_layout(stage, target).bytes, target.block_shared_bytes);
  EXPECT_TRUE(schedule.exchange_turns == 1 || target.splits_exchanges);
  EXPECT_EQ(rough_part(schedule.size()), 1);
  EXPECT_THAT(schedule.algorithm->lengths(stage),
              testing::Contains(schedule.size() / stage.plane_rows));
}

TEST(Plan, SeededProblemsFitEachDeviceAndTheirStagesJoinUp) {
  std::mt19937 random(7);
  for (std::size_t i = 0; i < 140; ++i) {
    const auto length = static_cast<std::size_t>(std::exp2(24 * ratio(random(), random.max())));
    const Transform transform{
        .shape = i % 7 == 0 ? std::vector{length % 9001 + 1, i % 5 + 1} : std::vector{length},
        .batch = 3,
        .kind = static_cast<Kind>(i % 5),
        .type = i % 3 == 0 ? Type::f64 : Type::f32};
    const Target& target = i % 2 == 0 ? hopper : small_gpu;
    SCOPED_TRACE(i);
    const std::vector<Stage> stages = plan_stages(transform, target);
    for (const Stage& stage : stages) expect_runnable(stage, target);
    for (std::size_t k = 1; k < stages.size(); ++k) {
      EXPECT_EQ(stages[k].rows * stages[k].in.row_bytes(),
                stages[k - 1].rows * stages[k - 1].out.row_bytes());
    }
  }
}

TEST(Plan, TooLittleLocalMemoryIsUnsupported) {
  EXPECT_THROW(outlines({.shape = {1009}}, {.block_shared_bytes = 1024}), Unsupported);
}

TEST(Plan, TakesAsFewStagesAsTheDeviceAllows) {
  const auto stages = [](std::size_t length, const Target& target) {
    return plan_stages({.shape = {length}, .kind = Kind::c2c}, target).size();
  };
  EXPECT_EQ(stages(16384, hopper), 1);
  EXPECT_EQ(stages(16384, small_gpu), 2);
  EXPECT_EQ(stages(9973, hopper), 1);
  EXPECT_EQ(stages(std::size_t{1009} * 1024, hopper), 2);
  EXPECT_EQ(stages(100003, hopper), 3);
}

Schedule schedule_of_many_rows(std::size_t length, Kind kind) {
  return plan_stages({{length}, 1U << 21U, kind}, hopper).front().schedule;
}

TEST(Plan, ABlockOfShortRowsMovesEnoughToOutlastStartingTheNext) {
  for (std::size_t length = 2; length <= 130; ++length) {
    EXPECT_GE(schedule_of_many_rows(length, Kind::c2c).tile_lines * length, 128) << length;
  }
}

TEST(Plan, AShortRealRowIsReadDirectlyWhereItsFactorsAllow) {
  for (const std::size_t length : {32, 64, 80, 104}) {
    EXPECT_FALSE(schedule_of_many_rows(length, Kind::r2c).stages_input) << length;
  }
  EXPECT_THAT(schedule_of_many_rows(68, Kind::r2c).radices, testing::ElementsAre(17, 2));
}

TEST(Plan, AGridWhosePlanesOutgrowABlockIsStillTwoStages) {
  for (const Kind kind : {Kind::r2c, Kind::c2r}) {
    const Recipe recipe = outlines({{200, 280, 280}, 1, kind}, hopper).front();
    ASSERT_EQ(recipe.launches.size(), 2);
    for (const Launch& launch : recipe.launches) {
      ASSERT_EQ(launch.stages.size(), 1);
      expect_runnable(launch.stages.front(), hopper);
    }
  }
}

TEST(Plan, AnAxisThatIsPaddedIsNotShared) {
  EXPECT_GT(ways_to_planes({.shape = {64, 64, 64}}).size(), 1);
  EXPECT_THAT(ways_to_planes({.shape = {64, 64, 64}, .input_shape = {64, 60, 64}}),
              testing::IsEmpty());
  for (const Planes planes : ways_to_planes({.shape = {64, 64, 64}, .input_shape = {60, 64, 64}})) {
    EXPECT_FALSE(planes.joins_third_axis);
  }
}

TEST(Plan, ALongRealConvolutionTurnsRoundInsideAStage) {
  const auto stages = [](std::size_t length) {
    return plan_stages({{length}, 100, Kind::convolve_real}, hopper).size();
  };
  EXPECT_EQ(stages(16384), 1);
  EXPECT_EQ(stages(32768), 2);
  EXPECT_EQ(stages(100000), 3);
}

TEST(Plan, TakesRadersAlgorithmOnlyForAPrimeThatFollowsASmoothNumber) {
  const auto uses_rader = [](std::size_t length) {
    return describe(outlines({{length}, 10000, Kind::c2c}, hopper).front()).find("Rader") !=
           std::string::npos;
  };
  EXPECT_TRUE(uses_rader(769));
  EXPECT_FALSE(uses_rader(1019));  // 2 × 509 + 1
  EXPECT_FALSE(uses_rader(481));   // 13 × 37
}

TEST(Plan, PadsForBluesteinOnlyAsFarAsTheWrittenBinsNeed) {
  const auto padded = [](Kind kind) {
    const Stage first = plan_stages({{65537}, 500, kind}, hopper).front();
    return first.length * first.rest;
  };
  EXPECT_EQ(padded(Kind::c2c), 131072);
  EXPECT_GE(padded(Kind::r2c), 65537 + 32768);
  EXPECT_LT(padded(Kind::r2c), 110000);
}

TEST(Plan, TheTablesOfAVeryLongLineStaySmall) {
  const Recipe recipe = outlines({{1U << 28U}, 1, Kind::c2c}, hopper).front();
  for (const Launch& launch : recipe.launches) {
    EXPECT_LT(write_kernel(launch, hopper).tables.size(), 5U << 20U);
  }
}

TEST(Plan, ExchangesByHalvesOnlyWhereRealPartsAloneDoNotFit) {
  constexpr Target target{.unit_shared_bytes = 192U << 10U, .splits_exchanges = true};
  const auto turns = [&](std::size_t length, Type type) {
    const auto stages = plan_stages({{length}, 1, Kind::c2c, type}, target);
    EXPECT_EQ(stages.size(), 1);
    expect_runnable(stages.front(), target);
    return stages.front().schedule.exchange_turns;
  };
  EXPECT_EQ(turns(4096, Type::f32), 1);
  EXPECT_EQ(turns(8192, Type::f32), 2);
  EXPECT_EQ(turns(16384, Type::f32), 4);
  EXPECT_EQ(turns(8192, Type::f64), 4);
}

TEST(Launches, FuseOnlyWhereTheBatchOverflowsTheCacheAndARowDoesNot) {
  const auto launches = [](std::size_t length, std::size_t batch) {
    return outlines({.shape = {length}, .batch = batch, .kind = Kind::c2c}, hopper)
        .front()
        .launches;
  };
  EXPECT_EQ(launches(65536, 8).size(), 2);
  EXPECT_EQ(launches(1U << 22U, 64).front().stages.size(), 1);

  const std::vector<Launch> fused = launches(40000, 1001);
  ASSERT_EQ(fused.size(), 1);
  const Fusion fusion = fused.front().fusion.value_or(Fusion{});
  EXPECT_GE(fusion.groups * fusion.group_units, 1001);
  // Otherwise a block would wait for one that starts after it.
  EXPECT_GT(fusion.ring_groups, fusion.lag);
}

TEST(Launches, TwoFusedStagesAreWeighedWhereThreeLookCheaperStageByStage) {
  const Recipe best = outlines({{1U << 20U}, 128, Kind::r2c}, hopper).front();
  ASSERT_EQ(best.launches.size(), 1);
  EXPECT_EQ(best.launches.front().stages.size(), 2);
}

TEST(Launches, SeveralFusedBlocksShareAMultiprocessor) {
  std::size_t fused = 0;
  for (const Kind kind : {Kind::r2c, Kind::c2c, Kind::c2r}) {
    for (const Recipe& recipe : outlines({{65537}, 1023, kind}, hopper)) {
      for (const Launch& launch : recipe.launches) {
        if (!launch.fusion) continue;
        ++fused;
        EXPECT_GT(launch.resident_blocks(), 1);
      }
    }
  }
  EXPECT_GT(fused, 0);
}

TEST(Launches, OnOpenclNoPrefetchComesBeforeUntangling) {
  Target target = hopper;
  target.has_prefetch = true;
  const auto prefetches = [&](Kind kind) {
    return outlines({{2048}, 512, kind}, target).front().launches.front().prefetches_tables;
  };
  EXPECT_TRUE(prefetches(Kind::r2c));
  target.compiler = Compiler::nvidia_opencl;
  EXPECT_FALSE(prefetches(Kind::r2c));
  EXPECT_TRUE(prefetches(Kind::c2c));
}

TEST(Launches, OnOpenclBluesteinKeepsItsTablesOnlyInABlockThatIsAlone) {
  constexpr Target target{.compiler = Compiler::nvidia_opencl,
                          .unit_shared_bytes = 192U << 10U,
                          .units = 132,
                          .splits_exchanges = true,
                          .has_cache_hints = true};
  const auto keeps_tables = [&](std::size_t length) {
    return outlines({{length}, 5000, Kind::c2c}, target).front().launches.front().keeps_tables;
  };
  EXPECT_TRUE(keeps_tables(10007));
  EXPECT_FALSE(keeps_tables(1019));
}

TEST(Launches, RingsFitTheCardsOwnCache) {
  Target card = hopper;
  std::size_t fused = 0;
  for (card.cache_bytes = 2U << 20U; card.cache_bytes <= 64U << 20U; card.cache_bytes *= 2) {
    const Recipe recipe = outlines({.shape = {32768}, .batch = 4096}, card).front();
    if (recipe.launches.size() > 1) continue;
    ++fused;
    EXPECT_LT(recipe.scratch_bytes(), card.cache_bytes * 3 / 4);
  }
  EXPECT_GT(fused, 0);
}

TEST(SharedLayout, PadsAPowerOfTwoOutOfOneBank) {
  const Stage stage = plan_stages({.shape = {4096}, .batch = 16384}, hopper).front();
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
}  // namespace stockham
