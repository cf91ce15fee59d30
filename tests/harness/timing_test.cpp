#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <thread>

#include "measure/sampling.hpp"
#include "measure/verifier.hpp"
#include "measure/warnings.hpp"

namespace gpugauge {
namespace {

using testing::HasSubstr;

const DeviceInfo gpu{.type = DeviceType::gpu, .cache_bytes = 50'000'000};
const DeviceInfo cpu{.type = DeviceType::cpu};
constexpr double lead_s = 100e-6;

std::vector<Sample> repeated(const Sample& sample) { return {20, sample}; }

TEST(Sampling, StopsSoonWhenTheMedianIsSteady) {
  const auto samples =
      take_samples([](double /*lead_s*/) { return Sample{.device_s = 1}; }, lead_s);
  EXPECT_GE(samples.size(), 20U);
  EXPECT_LT(samples.size(), 30U);
}

TEST(Sampling, GoesOnWhileItIsNotAndKeepsEverySampleInOrder) {
  double calls = 0;
  const auto samples =
      take_samples([&](double /*lead_s*/) { return Sample{.device_s = ++calls}; }, lead_s);
  EXPECT_GE(samples.size(), 30U);
  EXPECT_LE(samples.size(), 200U);
  EXPECT_EQ(samples.back().device_s, calls);
  EXPECT_EQ(samples.size(), calls);
}

TEST(Sampling, ASlowCaseGetsThreeSamples) {
  const auto slow = [](double /*lead_s*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(110));
    return Sample{.device_s = 1e-6};
  };
  EXPECT_EQ(take_samples(slow, lead_s).size(), 3U);
}

TEST(Sampling, AFailureEndsItAndPassesThrough) {
  int calls = 0;
  const auto failing = [&](double /*lead_s*/) {
    if (++calls == 2) throw Unsupported("planted");
    return Sample{.device_s = 1};
  };
  EXPECT_THROW(take_samples(failing, lead_s), Unsupported);
  EXPECT_EQ(calls, 2);
}

TEST(Sampling, OutliersDoNotUnsteadyTheMedianButTwoModesDo) {
  std::vector<double> times_s(40, 1.0);
  EXPECT_FALSE(is_steady({times_s.begin(), times_s.begin() + 19}));
  std::fill_n(times_s.begin(), 4, 100.0);
  EXPECT_TRUE(is_steady(times_s));
  std::fill_n(times_s.begin(), 20, 1.02);
  EXPECT_FALSE(is_steady(times_s));
}

TEST(WarmUp, TheBusyKernelOutlastsEnqueueingWithinBounds) {
  const auto lead_for = [](double enqueue_s) {
    return warm_up([=](double /*lead_s*/) { return Sample{.enqueue_s = enqueue_s}; }).lead_s;
  };
  EXPECT_DOUBLE_EQ(lead_for(1e-6), 100e-6);
  EXPECT_DOUBLE_EQ(lead_for(1e-3), 3e-3);
  EXPECT_DOUBLE_EQ(lead_for(5), 20e-3);
}

TEST(Clocks, LaunchingAndTheBusyKernelAreNoMismatch) {
  auto short_work = repeated({.device_s = 3e-6, .host_s = 20.03e-3, .busy_s = 20e-3});
  auto long_work = repeated({.device_s = 1, .host_s = 1.01, .busy_s = lead_s});
  EXPECT_FALSE(reconcile_clocks(short_work, gpu).doubt);
  EXPECT_FALSE(reconcile_clocks(long_work, gpu).doubt);
  EXPECT_EQ(short_work.front().device_s, 3e-6);
}

TEST(Clocks, TimeThatOnlyOneClockSawIsAMismatch) {
  auto unseen = repeated({.device_s = 377e-6, .host_s = 7892e-6, .busy_s = lead_s});
  auto invented = repeated({.device_s = 2e-3, .host_s = 1e-3});
  EXPECT_THAT(reconcile_clocks(unseen, gpu).doubt.value().message,
              HasSubstr("says 377.0 µs and the host's 7792.0 µs"));
  EXPECT_EQ(reconcile_clocks(invented, gpu).doubt.value().kind, "clock-mismatch");
}

TEST(Clocks, ACpuDeviceMayKeepTheHostWaitingLonger) {
  auto samples = repeated({.device_s = 10e-6, .host_s = 2e-3});
  EXPECT_FALSE(reconcile_clocks(samples, cpu).doubt);
  EXPECT_TRUE(reconcile_clocks(samples, gpu).doubt);
}

TEST(Clocks, OneBrokenTimestampPutsAllSamplesOnTheHostsClock) {
  for (const double broken_s : {0.0, -1e-6, std::nan("")}) {
    auto samples = repeated({.device_s = 1e-3, .host_s = 1.1e-3});
    samples[4].device_s = broken_s;
    EXPECT_THAT(reconcile_clocks(samples, gpu).doubt.value().message,
                HasSubstr("zero or reversed"));
    EXPECT_THAT(column(samples, &Sample::device_s), testing::Each(1.1e-3));
  }
}

std::optional<Warning> beats(double time_s, const Work& work, const Ceilings& ceilings,
                             const DeviceInfo& device, double error = 0, Buffers buffers = {}) {
  Result result;
  result.work = work;
  result.accuracy = Accuracy{.error = error};
  return check_ceilings(time_s, result, buffers, ceilings, device);
}

TEST(Ceilings, AreBeatenOnlyPastTheMarginAndTheCache) {
  const Ceilings ceilings{.copy_bytes_per_s = 1e12, .f32_flops_per_s = 1e13};
  EXPECT_FALSE(beats(1e-6, {.bytes = 100'000'000}, ceilings, gpu));
  EXPECT_FALSE(beats(1e-3, {.bytes = 1'340'000'000}, ceilings, gpu));
  EXPECT_THAT(beats(1e-3, {.bytes = 1'360'000'000}, ceilings, gpu).value().message,
              HasSubstr("1360 GB/s"));
  EXPECT_FALSE(beats(1e-3, {.flops = 12'000'000'000}, ceilings, gpu));
  EXPECT_THAT(beats(1e-3, {.flops = 13'000'000'000}, ceilings, gpu).value().message,
              HasSubstr("13000 GFLOP/s"));
  EXPECT_FALSE(beats(1e-9, {.bytes = 1U << 30U, .flops = 1U << 30U}, {}, gpu));
}

Work teraflops(std::uint64_t count, const char* type) {
  return {.flops = count * 1'000'000'000'000, .type = type};
}

TEST(Ceilings, AreThoseOfTheWorksOwnType) {
  const Ceilings ceilings{
      .f32_flops_per_s = 60e12, .f64_flops_per_s = 2e12, .f16_flops_per_s = 120e12};
  EXPECT_THAT(beats(1, teraflops(3, "f64"), ceilings, gpu).value().message, HasSubstr("for f64"));
  EXPECT_FALSE(beats(1, teraflops(140, "f16"), ceilings, gpu));
  EXPECT_TRUE(beats(1, teraflops(160, "f16"), ceilings, gpu));
  EXPECT_TRUE(beats(1, teraflops(80, "f32"), ceilings, gpu));

  const std::array mixed{array_spec("x", Role::input, types::bf16, {4}),
                         array_spec("y", Role::output, types::complex_f64, {4})};
  EXPECT_EQ(with_type({.flops = 1}, mixed).type, "f16");
  EXPECT_EQ(with_type({.flops = 1}, std::span(mixed).last(1)).type, "f64");
}

TEST(Ceilings, AllowWhatTensorCoresCanDo) {
  const DeviceInfo card{.matrix_units = MatrixUnits{16, 2, 2, 0.5}};
  const Ceilings measured{.f32_flops_per_s = 60e12, .f16_flops_per_s = 800e12};
  EXPECT_FALSE(beats(1, teraflops(400, "f32"), measured, card));
  EXPECT_TRUE(beats(1, teraflops(700, "f32"), measured, card));
  EXPECT_FALSE(beats(1, teraflops(700, "f32"), measured, card, 3e-4));
  const Buffer bytes{
      .spec = std::make_shared<BufferSpec>(array_spec("x", Role::input, types::i8, {4}))};
  EXPECT_FALSE(beats(1, teraflops(1600, "f32"), measured, card, 0, {&bytes, 1}));

  const Ceilings without_cublas{.f32_flops_per_s = 60e12, .f64_flops_per_s = 30e12};
  EXPECT_FALSE(beats(1, teraflops(900, "f16"), without_cublas, card));
  EXPECT_FALSE(beats(1, teraflops(62, "f64"), without_cublas, card));
  EXPECT_TRUE(beats(1, teraflops(80, "f64"), without_cublas, card));
}

TEST(ClockRate, IsFlaggedWhenItFallsOnAGpu) {
  const WarmUp warm{.lead_s = 1e-3, .busy_stretch = 1};
  EXPECT_FALSE(check_clock_rate(repeated({.busy_s = 1.04e-3}), warm, gpu));
  EXPECT_FALSE(check_clock_rate(repeated({.busy_s = 0.5e-3}), warm, gpu));
  EXPECT_FALSE(check_clock_rate(repeated({.busy_s = 2e-3}), warm, cpu));
  EXPECT_THAT(check_clock_rate(repeated({.busy_s = 1.25e-3}), warm, gpu).value().message,
              HasSubstr("fell by 20%"));
}

TEST(ClockRate, OneSlowSampleIsNoFall) {
  auto samples = repeated({.busy_s = 1e-3});
  samples.back().busy_s = 5e-3;
  EXPECT_FALSE(check_clock_rate(samples, {.lead_s = 1e-3, .busy_stretch = 1}, gpu));
}

TEST(WorstAccuracy, IsKeptFieldByFieldAndNanWins) {
  std::optional<Accuracy> worst;
  keep_worst(worst, Accuracy{.error = 2, .max_error = 1});
  keep_worst(worst, Accuracy{.error = 1, .max_error = 3});
  keep_worst(worst, std::nullopt);
  EXPECT_EQ(worst->error, 2);
  EXPECT_EQ(worst->max_error, 3);
  keep_worst(worst, Accuracy{.error = std::nan("")});
  keep_worst(worst, Accuracy{.error = 9});
  EXPECT_TRUE(std::isnan(worst->error));
}

}  // namespace
}  // namespace gpugauge
