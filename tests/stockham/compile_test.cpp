#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "planner.hpp"

namespace stockham {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> sources_of(const Transform& transform, int architecture = 90) {
  const Target target = cuda_target(architecture, {.block_shared_bytes = 227U << 10U,
                                                   .unit_shared_bytes = 228U << 10U,
                                                   .units = 132,
                                                   .cache_bytes = 50U << 20U});
  std::vector<std::string> sources;
  const Recipe recipe = outlines(transform, target).front();
  for (const Launch& launch : recipe.launches) {
    sources.push_back(write_kernel(launch, target).source);
  }
  return sources;
}

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(cache_.data()), nullptr);
    ASSERT_EQ(setenv("XDG_CACHE_HOME", cache_.c_str(), 1), 0);
  }
  void TearDown() override { fs::remove_all(cache_); }

  std::string cache_ = testing::TempDir() + "stockham-XXXXXX";
};

TEST_F(Nvrtc, CompilesEveryFormAndFusedLaunches) {
  const std::vector<Transform> transforms{
      {{2048}, 512, Kind::power},   {{1}, 1, Kind::r2c},
      {{16}, 1U << 28U, Kind::c2r}, {{37}, 3, Kind::r2c, Type::f64},
      {{45}, 3, Kind::c2r},         {{83}, 3, Kind::r2c},
      {{59049}, 1, Kind::r2c},      {{59049}, 1, Kind::c2r},
      {{65536}, 2048, Kind::r2c},   {{20011}, 1, Kind::c2c_inverse, Type::f64},
      {{41, 6, 10}, 2, Kind::c2c},  {{65536}, 2048, Kind::convolve_real}};
  int architecture = 90;
  for (const Transform& transform : transforms) {
    architecture = architecture == 90 ? 75 : 90;
    for (const std::string& source : sources_of(transform, architecture)) {
      EXPECT_TRUE(compile_with_nvrtc(source, architecture).starts_with("\177ELF"));
    }
  }
}

TEST_F(Nvrtc, ANewerCardGetsPtxAndAnOlderOneIsUnsupported) {
  EXPECT_NE(compile_with_nvrtc(sources_of({{8}}, 990).front(), 990).find(".entry stockham"),
            std::string::npos);
  EXPECT_THROW(sources_of({{8}}, 30), Unsupported);
}

TEST_F(Nvrtc, KeepsKernelsOnDiskAndReplacesADamagedOne) {
  const std::string source = sources_of({{8}, 1, Kind::c2c}).front();
  const std::string cubin = compile_with_nvrtc(source, 90);
  const fs::path file = *fs::directory_iterator(fs::path(cache_) / "stockham");
  fs::create_hard_link(file, fs::path(cache_) / "link");
  EXPECT_EQ(compile_with_nvrtc(source, 90), cubin);
  EXPECT_EQ(fs::hard_link_count(file), 2) << "the file was written again";

  fs::resize_file(file, 500);
  EXPECT_EQ(compile_with_nvrtc(source, 90).size(), cubin.size());
  EXPECT_GT(fs::file_size(file), cubin.size());
}

TEST_F(Nvrtc, AFullCacheLosesWhatWasUsedLongestAgo) {
  const fs::path folder = fs::path(cache_) / "stockham";
  fs::create_directories(folder);
  for (const int hours : {1, 2}) {
    const fs::path file = folder / std::to_string(hours);
    std::ofstream(file).put('x');
    fs::resize_file(file, 200U << 20U);
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }
  static_cast<void>(compile_with_nvrtc(sources_of({{2}}).front(), 90));
  EXPECT_TRUE(fs::exists(folder / "1"));
  EXPECT_FALSE(fs::exists(folder / "2"));
}

TEST_F(Nvrtc, AFailureThrows) {
  EXPECT_THROW(static_cast<void>(compile_with_nvrtc("not CUDA", 90)), std::runtime_error);
}

}  // namespace
}  // namespace stockham
