#include "measure/sampling.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "gpugauge/host.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

constexpr double warm_up_budget_s = 0.03;
constexpr std::size_t max_warm_up_calls = 10;
constexpr double min_lead_s = 100e-6;
/// Work that waits for the device seems to take for ever to enqueue.
constexpr double max_lead_s = 20e-3;

/// Wall time, so restoring and evicting count too.
constexpr double sampling_budget_s = 0.3;
constexpr std::size_t min_samples = 3;
constexpr std::size_t min_steady_samples = 20;
constexpr std::size_t max_samples = 200;
constexpr std::size_t samples_per_batch = 10;
constexpr double steady_half_width = 0.005;

class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

/// One repetition of one iteration is one sample: on manual time, Google Benchmark's own choice of
/// iterations has no bound on wall time.
void run_batch(const TimedCall& call, double lead_s, std::size_t count,
               std::vector<Sample>& samples) {
  // SkipWithError in one of several repetitions aborts the process, so errors go round the runner.
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      if (failure) continue;
      try {
        samples.push_back(call(lead_s));
        state.SetIterationTime(samples.back().device_s);
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  benchmark::RegisterBenchmark("case", body)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(static_cast<int>(count));
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  return values;
}

WarmUp warm_up(const TimedCall& call) {
  const Stopwatch stopwatch;
  std::vector<Sample> samples;
  do {
    samples.push_back(call(min_lead_s));
  } while (samples.size() < max_warm_up_calls && stopwatch.elapsed_s() < warm_up_budget_s);
  return {
      .lead_s = std::clamp(3 * median(column(samples, &Sample::enqueue_s)), min_lead_s, max_lead_s),
      .busy_stretch = median(column(samples, &Sample::busy_s)) / min_lead_s};
}

bool is_steady(std::vector<double> times_s) {
  if (times_s.size() < min_steady_samples) return false;
  std::sort(times_s.begin(), times_s.end());
  // The median lies within about √n ranks of the middle, whatever the distribution.
  const std::size_t middle = times_s.size() / 2;
  const auto reach = static_cast<std::size_t>(std::ceil(std::sqrt(times_s.size())));
  return times_s[middle + reach] - times_s[middle - reach] <=
         2 * steady_half_width * times_s[middle];
}

std::vector<Sample> take_samples(const TimedCall& call, double lead_s) {
  const Stopwatch stopwatch;
  std::vector<Sample> samples;
  for (std::size_t count = min_samples;
       count != 0 && !is_steady(column(samples, &Sample::device_s));) {
    run_batch(call, lead_s, count, samples);
    const double spent_s = stopwatch.elapsed_s();
    const double affordable =
        std::max(0.0, sampling_budget_s - spent_s) / spent_s * static_cast<double>(samples.size());
    count = std::min(
        {static_cast<std::size_t>(affordable), samples_per_batch, max_samples - samples.size()});
  }
  return samples;
}

}  // namespace gpugauge
