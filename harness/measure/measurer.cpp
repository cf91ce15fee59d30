#include "measure/measurer.hpp"

#include <algorithm>

#include "measure/host_memory.hpp"

namespace gpugauge {
namespace {

template <class Action>
void record_exception(Result& result, const Action& action) {
  const auto record = [&result](Status status, const std::string& message) {
    result.status = status;
    result.message = message.empty() ? "threw an exception without a message" : message;
    result.time.reset();
  };
  try {
    action();
  } catch (const Unsupported& reason) {
    // Once output has been checked, "unsupported" and "skipped" would hide a failure.
    record(result.accuracy ? Status::error : Status::unsupported, reason.what());
  } catch (const OutOfMemory& reason) {
    record(result.accuracy ? Status::error : Status::skipped, reason.what());
  } catch (const std::exception& error) {
    record(Status::error, error.what());
  } catch (...) {
    record(Status::error, "threw something that is not a std::exception");
  }
}

}  // namespace

Measurer::Measurer(const Catalog& catalog, MeasureOptions options)
    : catalog_(&catalog), options_(std::move(options)), machine_(catalog) {}

Result Measurer::load(Result blank) {
  record_exception(blank, [&] {
    Device& device = machine_.device(blank.backend, blank.device);
    const bool is_new_problem = blank.workload != workload_ || blank.params != params_;
    if (bench_ && (is_new_problem || &bench_->device() != &device)) bench_.reset();
    if (is_new_problem) {
      data_.reset();
      workload_ = blank.workload;
      params_ = blank.params;
      host_bytes_ = available_host_bytes();
    }
    if (bench_) return;

    std::unique_ptr<Problem> problem =
        find_workload(*catalog_, workload_).make_problem({params_, options_.seed, options_.input});
    require_room(*problem, device.describe(), host_bytes_);
    if (!data_) data_.emplace(std::move(problem));
    device.activate();
    bench_.emplace(device, *data_, options_.guard_zones);
  });
  return blank;
}

Result Measurer::run(Result blank, const Procedure& procedure) {
  const std::vector<Implementation>& all = catalog_->registry.implementations;
  const auto implementation = std::find_if(all.begin(), all.end(), [&](const Implementation& each) {
    return each.workload == blank.workload && each.backend == blank.backend &&
           each.name == blank.impl;
  });
  record_exception(blank, [&] {
    if (implementation == all.end()) throw std::runtime_error("its module no longer loads");
    const auto range = bench_.value().device().profiler_range(blank.name);
    measure_case(*bench_, *implementation, procedure, blank);
  });
  // A faulty case may have damaged the buffers, and the next must not be blamed for that.
  if (is_failure(blank.status)) bench_.reset();
  return blank;
}

}  // namespace gpugauge
