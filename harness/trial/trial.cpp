#include "gpugauge/trial.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "catalog/program.hpp"
#include "report/figures.hpp"
#include "report/other_tools.hpp"
#include "supervise/in_process.hpp"
#include "trial/given_problem.hpp"

namespace gpugauge {
namespace {

/// The modules lie beside this library.
Machine& machine() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&machine), &library) == 0) {
    throw std::runtime_error("gpugauge cannot find its own library");
  }
  this_program().module_folder = std::filesystem::absolute(library.dli_fname).parent_path();
  return *session().machine;
}

DeviceRecord find_device(const std::string& wanted) {
  const std::string backend = wanted.substr(0, wanted.find(':'));
  Survey survey = machine().survey(backend);
  std::stable_partition(survey.devices.begin(), survey.devices.end(),
                        [](const DeviceRecord& it) { return it.type == DeviceType::gpu; });
  for (const DeviceRecord& device : survey.devices) {
    if (wanted == backend || wanted == device.id) return device;
  }
  throw BadInput(survey.unavailable.empty()
                     ? fmt::format("there is no device {}; `gpugauge devices` lists them", wanted)
                     : explain(survey.unavailable.front()));
}

}  // namespace

Trial::Trial(const std::string& device) {
  const DeviceRecord found = find_device(device);
  backend_ = found.backend;
  device_ = found.id;
  label_ = gbench_label(found);
  Device& opened = machine().device(backend_, device_);
  opened.activate();
  queue_ = opened.native_queue();
}

std::string Trial::description() const {
  std::string text = device_;
  for (const std::vector<Array>* arrays : {&inputs_, &outputs_}) {
    for (const Array& array : *arrays) {
      text += fmt::format(", {} of {} bytes", array.name, array.bytes.size());
    }
  }
  return text;
}

Outcome Trial::run(const Launch& launch, bool is_timed) const {
  Catalog catalog;
  catalog.registry.add(Workload{.name = "trial", .make_problem = [this](const ProblemSpec&) {
                                  std::unique_ptr<Problem> problem =
                                      given_problem(inputs_, outputs_);
                                  problem->require_able_to_fail(nullptr);
                                  return problem;
                                }});
  catalog.registry.add(
      Implementation{"trial", backend_, "launch", "",
                     [&launch](Device&, const Params&, Buffers buffers) -> Prepared {
                       Arrays arrays;
                       for (const Buffer& buffer : buffers) {
                         arrays.handles.emplace_back(buffer.spec->name, buffer.handle.get());
                       }
                       return [&launch, arrays] { launch(arrays); };
                     }});
  const Result result = measure_here(
      catalog, device_,
      {.cache = is_warm_ ? Cache::warm : Cache::cold, .rounds = 1, .timing = is_timed});
  const Accuracy accuracy = result.accuracy.value_or(Accuracy{});
  const bool ran = result.status == Status::pass || result.status == Status::wrong;
  Outcome outcome{std::string(name_of(ran ? result.status : Status::error)),
                  result.message,
                  accuracy.error,
                  accuracy.limit,
                  time_of(result).value_or(0),
                  result.work.value_or(Work{}).bytes,
                  label_};
  for (const Warning& warning : result.warnings) outcome.label += "; flagged " + warning.kind;
  return outcome;
}

}  // namespace gpugauge
