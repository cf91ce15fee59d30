#include <algorithm>

#include "measure/phases.hpp"
#include "support/statistics.hpp"

namespace gpugauge {

void explain_call(CaseRun& run) {
  const Catalog& catalog = run.setting.catalog;
  const std::string& backend = run.result.backend;
  const auto profiler = std::ranges::find(catalog.registry.profilers, backend, &Profiler::backend);
  if (profiler == catalog.registry.profilers.end()) {
    const auto missing =
        std::ranges::find(catalog.unavailable, backend + "/profiler", &Unavailable::what);
    run.result.message =
        "no list of kernels: " + (missing != catalog.unavailable.end()
                                      ? explain(*missing)
                                      : "the backend " + backend + " has no profiler");
    return;
  }
  // The first calls compile, allocate and capture graphs.
  constexpr int warming_calls = 3;
  constexpr std::size_t profiled_calls = 9;
  for (int call = 0; call < warming_calls; ++call) plain_call(run);
  std::vector<std::vector<KernelRecord>> calls;
  while (calls.size() < profiled_calls) {
    run.work.placement->restore();
    if (run.setting.settings.cache == Cache::cold) run.device.evict_cache();
    run.device.finish();
    try {
      calls.push_back(profiler->profile(run.device, run.work.prepared.work));
    } catch (const Unsupported& reason) {
      run.result.message = std::string("no list of kernels: ") + reason.what();
      return;
    }
    run.work.finish_call();
    run.verifier.check(run.work);
  }
  std::vector<KernelRecord>& kernels = run.result.kernels = calls.back();
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    std::vector<double> times_s;
    for (const std::vector<KernelRecord>& call : calls) {
      if (call.size() == kernels.size()) times_s.push_back(call[i].time_s);
    }
    kernels[i].time_s = median(std::move(times_s));
  }
}

}  // namespace gpugauge
