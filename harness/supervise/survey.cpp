#include <algorithm>

#include "catalog/program.hpp"
#include "report/report_json.hpp"
#include "supervise/protocol.hpp"
#include "supervise/supervisor.hpp"
#include "supervise/worker.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr double survey_timeout_s = 120;

/// All of them where a name is unknown, for the message, or where a wanted backend can explain a
/// GPU that only another one sees.
std::vector<Backend> backends_to_ask(const std::vector<Backend>& all,
                                     const std::vector<std::string>& device_flags) {
  std::vector<std::string> wanted;
  for (const std::string& device : comma_separated(device_flags)) {
    wanted.push_back(device.substr(0, device.find(':')));
    if (!contains(names_of(all), wanted.back())) return all;
  }
  std::vector<Backend> asked;
  for (const Backend& backend : all) {
    if (!contains(wanted, backend.name)) continue;
    if (backend.cure_for_unseen_gpu) return all;
    asked.push_back(backend);
  }
  return asked.empty() ? all : asked;
}

MeasureOptions for_devices(MeasureOptions options, const std::vector<Backend>& backends) {
  options.backends = names_of(backends);
  // They add no device, and their imports can take seconds.
  std::erase_if(options.plugins, is_bench_file);
  return options;
}

}  // namespace

Surveyor::Surveyor(const Catalog& catalog, const MeasureOptions& options,
                   const std::vector<std::string>& device_flags)
    : catalog_(&catalog),
      backends_(backends_to_ask(catalog.registry.backends, device_flags)),
      runner_(catalog, for_devices(options, backends_), survey_timeout_s, [] {}) {}

DeviceRecord Surveyor::with_ceilings(const DeviceRecord& device) {
  return parse_survey(runner_.ask(ceilings_request(device))).devices.at(0);
}

Survey Surveyor::survey() {
  Survey all{.devices = {}, .unavailable = catalog_->unavailable};
  for (const Backend& backend : backends_) {
    try {
      const Survey found = parse_survey(runner_.ask(survey_request(backend.name)));
      all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
      all.unavailable.insert(all.unavailable.end(), found.unavailable.begin(),
                             found.unavailable.end());
    } catch (const WorkerFailure& failure) {
      all.unavailable.push_back(
          {.what = backend.name,
           .why = std::string("looking for devices failed: ") + failure.what(),
           .cure = "repair or reinstall its driver"});
    }
  }
  std::stable_partition(all.devices.begin(), all.devices.end(),
                        [](const DeviceRecord& device) { return device.type == DeviceType::gpu; });
  add_unseen_gpus(backends_, all);
  return all;
}

}  // namespace gpugauge
