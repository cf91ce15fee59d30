#include "supervise/survey.hpp"

#include <algorithm>

#include "supervise/protocol.hpp"
#include "supervise/worker.hpp"

namespace gpugauge {
namespace {

constexpr double survey_timeout_s = 120;

}  // namespace

Survey survey_machine(const Catalog& catalog, const MeasureOptions& options, bool in_process) {
  Survey all{.devices = {}, .unavailable = catalog.unavailable};
  std::unique_ptr<Worker> worker;
  for (const Backend& backend : catalog.registry.backends) {
    if (!worker) {
      worker = in_process ? start_worker_in_process(catalog, options)
                          : start_worker_process(options, [] {});
    }
    try {
      const Survey found =
          parse_survey_reply(worker->ask(survey_request(backend.name), survey_timeout_s));
      all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
      all.unavailable.insert(all.unavailable.end(), found.unavailable.begin(),
                             found.unavailable.end());
    } catch (const WorkerFailure& failure) {
      all.unavailable.push_back(
          {.what = backend.name,
           .why = std::string("looking for devices failed: ") + failure.what(),
           .cure = "repair or reinstall its driver"});
      worker.reset();
    }
  }
  std::stable_partition(all.devices.begin(), all.devices.end(),
                        [](const DeviceRecord& device) { return device.type == DeviceType::gpu; });
  add_unseen_gpus(catalog.registry, all);
  return all;
}

}  // namespace gpugauge
