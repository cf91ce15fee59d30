#pragma once

#include <functional>
#include <string>

#include "gpugauge/module.hpp"

/// Implementations that are wrong on purpose, on the CPU backend.
namespace gpugauge::planted {

/// Adds `name`, and straight after it a right neighbour called after-`name`. `Job` is made from the
/// parameters and buffers, and its `run()` is right; `fault` runs in place of that.
template <class Job>
void plant(Registry& registry, const std::string& workload, const std::string& name,
           const std::function<void(Job&)>& fault) {
  const auto add = [&](const std::string& called, const std::function<void(Job&)>& work) {
    registry.add(Implementation{
        workload, "cpu", called, "for the harness's tests",
        [work](Device& /*device*/, const Params& params, Buffers buffers) -> Enqueue {
          return [work, job = Job(params, buffers)]() mutable { work(job); };
        }});
  };
  add(name, fault);
  add("after-" + name, &Job::run);
}

void plant_fft_faults(Registry& registry);
void plant_workload_faults(Registry& registry);
void plant_cheats(Registry& registry);
void plant_process_faults(Registry& registry);

}  // namespace gpugauge::planted
