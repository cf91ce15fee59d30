#pragma once

#include <benchmark/benchmark.h>

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "gpugauge/trial.hpp"

/// gpugauge's check and clock in a Google Benchmark executable. docs/google-benchmark.md is the
/// guide.
namespace gpugauge {
namespace detail {

/// Google Benchmark drops a failed repetition from its aggregates, and crashes if a later one
/// passes. So a failure is kept until its benchmark has been reported.
inline std::map<std::string, Outcome> failures;
inline bool has_failed = false;

class Reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override { return usual_->ReportContext(context); }
  void ReportRuns(const std::vector<Run>& runs) override {
    failures.clear();
    usual_->ReportRuns(runs);
  }
  void Finalize() override { usual_->Finalize(); }

 private:
  benchmark::BenchmarkReporter* usual_ = benchmark::CreateDefaultDisplayReporter();
};

}  // namespace detail

/// Stands in place of the loop over `state`. Each repetition is one round of `gpugauge run`: every
/// call is checked, and the time is the calls' median.
template <class Launch>
void measure(benchmark::State& state, const Trial& trial, const Launch& launch) {
  const std::string key = typeid(Launch).name() + trial.description();
  Outcome outcome{"error", "register it with GPUGAUGE_BENCHMARK, or ->Apply(gpugauge::registered)"};
  if (detail::failures.count(key) != 0) {
    outcome = detail::failures[key];
  } else if (state.max_iterations == 1 && state.threads() == 1) {
    outcome = trial.time(launch);
  }
  state.SetLabel(outcome.label);
  if (!outcome) {
    detail::failures[key] = outcome;
    detail::has_failed = true;
    state.SkipWithError((outcome.status + ": " + outcome.message).c_str());
    return;
  }
  while (state.KeepRunning()) state.SetIterationTime(outcome.time_s);
  state.SetBytesProcessed(static_cast<std::int64_t>(outcome.bytes));
  state.counters["error"] = outcome.error;
  state.counters["limit"] = outcome.limit;
}

/// For a benchmark from RegisterBenchmark, BENCHMARK_TEMPLATE or a fixture: `->Apply(registered)`.
inline void registered(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(1)->Unit(benchmark::kMicrosecond);
}

/// For a `main` of your own, after benchmark::Initialize. Returns 1 if a benchmark failed.
inline int run_benchmarks() {
  detail::Reporter reporter;
  try {
    benchmark::RunSpecifiedBenchmarks(&reporter);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return detail::has_failed ? 1 : 0;
}

}  // namespace gpugauge

#define GPUGAUGE_BENCHMARK(...) BENCHMARK(__VA_ARGS__)->Apply(::gpugauge::registered)

#define GPUGAUGE_BENCHMARK_MAIN()                                       \
  int main(int argc, char** argv) {                                     \
    ::benchmark::Initialize(&argc, argv);                               \
    if (::benchmark::ReportUnrecognizedArguments(argc, argv)) return 1; \
    const int status = ::gpugauge::run_benchmarks();                    \
    ::benchmark::Shutdown();                                            \
    return status;                                                      \
  }                                                                     \
  int main(int, char**)
