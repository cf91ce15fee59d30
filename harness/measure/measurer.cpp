#include "measure/measurer.hpp"

#include <algorithm>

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

Measurer::Measurer(const Catalog& catalog, Settings settings, JudgeClient::Ask ask_judge,
                   std::shared_ptr<Machine> machine)
    : catalog_(&catalog),
      settings_(std::move(settings)),
      judge_(std::move(ask_judge)),
      machine_(machine ? std::move(machine) : std::make_shared<Machine>(catalog)) {}

std::optional<Result> Measurer::load(const Case& each, bool with_second_input) {
  Result result{each};
  record_exception(result, [&] {
    require_honoured(find_workload(*catalog_, each.workload), find_implementation(*catalog_, each),
                     each.params);
    Device& device = machine_->device(each.backend, each.device);
    const bool is_loaded = problem_ && &problem_->device() == &device &&
                           problem_->data().key.workload == each.workload &&
                           problem_->data().key.params == each.params;
    std::unique_ptr<ProblemData> data;
    ProblemKey key{each.workload, each.params, device.describe()};
    if (!is_loaded) {
      problem_.reset();
      second_.reset();
      data = judge_.problem(key);
    }
    // Both come before the buffers, so that a reference on the device has all of its memory.
    key.input = second_input;
    if (with_second_input && !second_) second_ = judge_.problem(key);
    device.activate();
    if (!is_loaded) problem_.emplace(device, judge_, std::move(data), settings_.guard_zones);
  });
  return result.status == Status::unverified ? std::nullopt : std::optional(result);
}

Result Measurer::run(const Case& each, const Procedure& procedure,
                     const WaitForTurn& wait_for_turn) {
  Result result{each};
  record_exception(result, [&] {
    const auto range = problem_.value().device().profiler_range(each.name);
    const Implementation& implementation = find_implementation(*catalog_, each);
    measure_case(*problem_,
                 {*catalog_, implementation, settings_,
                  procedure.tries_second_input ? second_.value().get() : nullptr,
                  is_from_plugin(*catalog_, implementation), wait_for_turn},
                 procedure, result);
  });
  if (asks_for_search(result) || !is_failure(result.status)) return result;
  if (procedure.give_up_above_s && result.status == Status::error) {
    // A candidate that does not launch is only listed, and one that faults the device is not.
    Result probe;
    record_exception(probe, [&] { problem_.value().device().finish(); });
    if (probe.status != Status::unverified) result.status = Status::crash;
  }
  // A faulty case may have damaged the buffers, and the next must not be blamed for that.
  problem_.reset();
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
