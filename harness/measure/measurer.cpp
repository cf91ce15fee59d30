#include "measure/measurer.hpp"

#include <algorithm>

#include "measure/host_memory.hpp"
#include "measure/verifier.hpp"

namespace gpugauge {
namespace {

template <class Action>
void record_exception(Result& result, const Action& action) {
  const auto record = [&result](Status status, const std::string& message) {
    result.status = status;
    result.message = message.empty() ? "threw an exception without a message" : message;
    result.time.reset();
    result.warnings.clear();
    result.metrics.clear();
  };
  try {
    action();
  } catch (const WrongOutput& fault) {
    record(Status::wrong, fault.what());
  } catch (const Refused& reason) {
    record(Status::error, std::string(refusal) + reason.what());
  } catch (const Unsupported& reason) {
    // Once output has been checked, "unsupported" and "skipped" would hide a failure.
    record(result.accuracy ? Status::error : Status::unsupported, reason.what());
  } catch (const OutOfMemory& reason) {
    record(result.accuracy ? Status::error : Status::skipped, reason.what());
  } catch (const std::bad_alloc&) {
    record(result.accuracy ? Status::error : Status::skipped, "the host is out of memory");
  } catch (const std::exception& error) {
    record(Status::error, error.what());
  } catch (...) {
    record(Status::error, "threw something that is not a std::exception");
  }
}

}  // namespace

Params with_config(Params params, const Params& config) {
  for (const auto& [name, value] : config) params.set(name, value);
  return params;
}

bool asks_for_search(const Result& result) {
  return result.status == Status::unverified && !result.candidates.empty();
}

Measurer::Measurer(const Catalog& catalog, MeasureOptions options, std::shared_ptr<Machine> machine)
    : catalog_(&catalog),
      options_(std::move(options)),
      machine_(machine ? std::move(machine) : std::make_shared<Machine>(catalog)) {}

std::optional<Result> Measurer::load(const Case& each, bool with_second_input) {
  Result result{each};
  record_exception(result, [&] {
    const Workload& workload = find_workload(*catalog_, each.workload);
    require_honoured(workload, find_implementation(*catalog_, each), each.params);
    Device& device = machine_->device(each.backend, each.device);
    const bool is_new_problem = each.workload != workload_ || each.params != params_;
    if (bench_ && (is_new_problem || &bench_->device() != &device)) bench_.reset();
    if (is_new_problem) {
      data_.reset();
      second_.reset();
      workload_ = each.workload;
      params_ = each.params;
      host_bytes_ = available_host_bytes();
    }
    const Settings& settings = options_.settings;
    if (!data_) {
      const ProblemSpec spec{params_, settings.seed, options_.input, settings.limit, settings.seed};
      std::unique_ptr<Problem> problem = workload.make_problem(spec);
      require_room(*problem, device.describe(), host_bytes_);
      data_.emplace(workload, spec, std::move(problem));
    } else if (!bench_) {
      require_room(*data_->problem, device.describe(), host_bytes_);
    }
    device.activate();
    if (!bench_) bench_.emplace(device, *data_, settings.guard_zones);
    if (with_second_input && !second_) second_ = second_input();
  });
  return result.status == Status::unverified ? std::nullopt : std::optional(result);
}

std::unique_ptr<ProblemData> Measurer::second_input() const {
  std::uint64_t later_bytes = 0;
  // A device in the host's memory takes its pages only when they are first written.
  if (bench_.value().device().describe().type == DeviceType::cpu) {
    for (const BufferSpec& spec : data_.value().specs) later_bytes += 4 * spec.size_bytes;
  }
  return later_bytes + data_.value().problem->reference_bytes() < available_host_bytes()
             ? data_->other_input(1)
             : nullptr;
}

Result Measurer::run(const Case& each, const Procedure& procedure,
                     const WaitForTurn& wait_for_turn) {
  Result result{each};
  record_exception(result, [&] {
    const auto range = bench_.value().device().profiler_range(each.name);
    const Implementation& implementation = find_implementation(*catalog_, each);
    measure_case(
        *bench_,
        {implementation, options_, procedure.tries_second_input ? second_.value().get() : nullptr,
         options_.settings.tune || is_from_plugin(*catalog_, implementation), wait_for_turn},
        procedure, result);
  });
  if (asks_for_search(result) || !is_failure(result.status)) return result;
  if (procedure.give_up_above_s && result.status == Status::error) {
    // A candidate that does not launch is only listed, and one that faults the device is not.
    Result probe;
    record_exception(probe, [&] { bench_.value().device().finish(); });
    if (probe.status != Status::unverified) result.status = Status::crash;
  }
  // A faulty case may have damaged the buffers, and the next must not be blamed for that.
  bench_.reset();
  return result;
}

void Measurer::precompile(const Case& each, const std::vector<Params>& configs) {
  const Implementation& implementation = find_implementation(*catalog_, each);
  if (!implementation.precompile) return;
  Device& device = machine_->device(each.backend, each.device);
  device.activate();
#pragma omp parallel for schedule(dynamic)
  for (const Params& config : configs) {
    Result ignored;
    record_exception(ignored,
                     [&] { implementation.precompile(device, with_config(each.params, config)); });
  }
}

}  // namespace gpugauge
