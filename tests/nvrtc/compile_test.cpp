#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "compiler.hpp"
#include "source.hpp"

namespace gpugauge::cuda {
namespace {

namespace fs = std::filesystem;
using fft::Kind;

constexpr fft::Limits hopper{.block_shared_bytes = 227U << 10U, .unit_shared_bytes = 228U << 10U};

std::vector<std::string> sources_of(const fft::Transform& transform) {
  std::vector<std::string> sources;
  for (const fft::Launch& launch : fft::plan_launches(transform, hopper, {132, 50U << 20U})) {
    std::vector<fft::Specialisation> stages;
    for (const fft::Stage& stage : launch.stages) stages.push_back(fft::specialise(stage, hopper));
    sources.push_back(stockham_source(launch, stages));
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

  std::string cache_ = testing::TempDir() + "gpugauge-XXXXXX";
};

TEST_F(Nvrtc, CompilesEverySourceAndSinkAndBothKernels) {
  const std::vector<fft::Transform> transforms{
      {{2048}, 512, Kind::power}, {{1}, 1, Kind::r2c},        {{16}, 1U << 28U, Kind::c2r},
      {{37}, 3, Kind::r2c, true}, {{45}, 3, Kind::c2r},       {{59049}, 1, Kind::r2c},
      {{59049}, 1, Kind::c2r},    {{65536}, 2048, Kind::r2c}, {{20011}, 1, Kind::c2c_inverse, true},
      {{41, 6, 10}, 2, Kind::c2c}};
  int architecture = 90;
  for (const fft::Transform& transform : transforms) {
    for (const std::string& source : sources_of(transform)) {
      EXPECT_TRUE(compile_stockham(source, architecture).starts_with("\177ELF"));
      architecture = architecture == 90 ? 75 : 90;
    }
  }
}

TEST_F(Nvrtc, KeepsKernelsOnDiskAndReplacesADamagedOne) {
  const std::string source = sources_of({{8}, 1, Kind::c2c}).front();
  const std::string cubin = compile_stockham(source, 90);
  const fs::path file = *fs::directory_iterator(fs::path(cache_) / "gpugauge");
  const auto written = fs::last_write_time(file);
  EXPECT_EQ(compile_stockham(source, 90), cubin);
  EXPECT_EQ(fs::last_write_time(file), written);

  fs::resize_file(file, 500);
  EXPECT_EQ(compile_stockham(source, 90).size(), cubin.size());
  EXPECT_GT(fs::file_size(file), cubin.size());
}

TEST_F(Nvrtc, AFailureThrows) {
  EXPECT_THROW(static_cast<void>(compile_stockham("not CUDA", 90)), std::runtime_error);
}

}  // namespace
}  // namespace gpugauge::cuda
