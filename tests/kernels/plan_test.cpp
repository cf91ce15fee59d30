#include <gtest/gtest.h>

#include "common/partition.hpp"
#include "common/tiles.hpp"
#include "cuda/kernel_code.hpp"

namespace gpugauge::plan {
namespace {

TEST(Partition, EachLevelFitsATilesCounters) {
  for (std::uint32_t bits = 1; bits <= 21; ++bits) {
    SCOPED_TRACE(bits);
    const Partition partition = plan_partition(32, bits);
    std::uint32_t done = 0;
    std::uint32_t first_free_counter = 1;
    for (const Level& level : partition.levels) {
      EXPECT_GE(level.new_bits, 1);
      EXPECT_LE(level.new_bits, done == 0 ? 8 : 7);
      done += level.new_bits;
      EXPECT_EQ(level.shift, 32 - done);
      EXPECT_EQ(level.bins, 1U << done);
      EXPECT_GE(level.first_counter, first_free_counter);
      first_free_counter = level.first_counter + level.bins;
    }
    EXPECT_EQ(done, bits);
    EXPECT_EQ(partition.counters, first_free_counter);
    EXPECT_EQ(partition.levels.size(), bits <= 8 ? 1 : bits <= 15 ? 2 : 3);
  }
}

TEST(Tree, GrowsALevelWhenTheLastIsFull) {
  constexpr std::size_t node_digests = std::size_t{8} * leaf_digests;
  EXPECT_EQ(plan_tree(1).nodes, 1);
  EXPECT_EQ(plan_tree(node_digests).depth, 1);
  EXPECT_EQ(plan_tree(node_digests + 1).depth, 2);
  EXPECT_EQ(plan_tree(node_digests + 1).nodes, 1 + 2);
  EXPECT_EQ(plan_tree(8 * node_digests + 1).nodes, 1 + 8 + 9);
  EXPECT_LT(plan_tree(0x7FFFFFFF).nodes, std::uint64_t{1} << 29U) << "keys have 32-bit indices";
}

TEST(KernelCode, MachineCodeOfTheCardsMajorVersionGoesBeforePtx) {
  using cuda::kernel_code_for;
  EXPECT_EQ(kernel_code_for(89, "75 80 86 90"), "sm_86");
  EXPECT_EQ(kernel_code_for(80, "75-virtual 90"), "compute_75 PTX");
  EXPECT_EQ(kernel_code_for(90, "90-virtual"), "compute_90 PTX");
  EXPECT_EQ(kernel_code_for(120, "80 90-real 100a"), "compute_80 PTX");
  EXPECT_EQ(kernel_code_for(61, "75 90"), "");
}

}  // namespace
}  // namespace gpugauge::plan
