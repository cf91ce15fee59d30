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

std::optional<Result> Measurer::load(const Case& each) {
  Result result{each};
  record_exception(result, [&] {
    require_honoured(find_workload(*catalog_, each.workload), find_implementation(*catalog_, each),
                     each.params);
    Device& device = machine_.device(each.backend, each.device);
    const bool is_new_problem = each.workload != workload_ || each.params != params_;
    if (bench_ && (is_new_problem || &bench_->device() != &device)) bench_.reset();
    if (is_new_problem) {
      data_.reset();
      workload_ = each.workload;
      params_ = each.params;
      host_bytes_ = available_host_bytes();
    }
    if (bench_) return;

    std::unique_ptr<Problem> problem =
        find_workload(*catalog_, workload_)
            .make_problem({params_, options_.settings.seed, options_.input});
    require_room(*problem, device.describe(), host_bytes_);
    if (!data_) data_.emplace(std::move(problem));
    device.activate();
    bench_.emplace(device, *data_, options_.settings.guard_zones);
  });
  return result.status == Status::unverified ? std::nullopt : std::optional(result);
}

Result Measurer::run(const Case& each, const Procedure& procedure) {
  Result result{each};
  record_exception(result, [&] {
    const auto range = bench_.value().device().profiler_range(each.name);
    measure_case(*bench_, find_implementation(*catalog_, each), options_, procedure, result);
  });
  // A faulty case may have damaged the buffers, and the next must not be blamed for that.
  if (is_failure(result.status)) bench_.reset();
  return result;
}

}  // namespace gpugauge
