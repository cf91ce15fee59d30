// Threads that share a plan with its own scratch space, each on a stream or a queue of its own.

#include <gtest/gtest.h>

#include <future>

#include "devices.hpp"

namespace stockham {
namespace {

/// A spectrum with only its mean, whose picture is that level exactly.
void expect_each_thread_gets_its_own_result(TestDevice& device, Launching launching) {
  constexpr std::size_t n = 512;
  const SharedPlan plan = device.share({.shape = {n, n}, .kind = Kind::c2r});
  const auto count_wrong = [&](float level) {
    std::vector<float> bins(n * (n + 2));
    bins[0] = level;
    const std::vector<float> found = plan(bins, n * n, launching);
    return found.size() - static_cast<std::size_t>(std::ranges::count(found, level));
  };
  std::vector<std::future<std::size_t>> threads;
  for (const float level : {1.0F, 2.0F, 3.0F, 4.0F}) {
    threads.push_back(std::async(std::launch::async, count_wrong, level));
  }
  for (auto& thread : threads) EXPECT_EQ(thread.get(), 0);
}

TEST(Sharing, ThreadsGetTheirOwnResults) {
  if (test_devices().empty()) GTEST_SKIP() << "there is no device";
  for (const auto& device : test_devices()) {
    for (const Launching launching :
         {Launching::own_stream, Launching::default_stream, Launching::graph}) {
      SCOPED_TRACE(static_cast<int>(launching));
      expect_each_thread_gets_its_own_result(*device, launching);
    }
  }
}

}  // namespace
}  // namespace stockham
