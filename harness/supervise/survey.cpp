#include <algorithm>

#include "catalog/program.hpp"
#include "report/report_json.hpp"
#include "supervise/protocol.hpp"
#include "supervise/supervisor.hpp"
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

std::unique_ptr<Processes> for_devices(const Catalog& catalog, ProcessOptions options,
                                       const std::vector<Backend>& backends) {
  // They add no device, and their imports can take seconds.
  std::erase_if(options.plugins, is_bench_file);
  auto processes = std::make_unique<Processes>(std::move(options));
  std::vector<DeviceRecord> of_each(backends.size());
  for (std::size_t i = 0; i < backends.size(); ++i) of_each[i].backend = backends[i].name;
  processes->limit_to(catalog, {}, of_each);
  return processes;
}

}  // namespace

DeviceFinder::DeviceFinder(const Catalog& catalog, const ProcessOptions& options,
                           const std::vector<std::string>& device_flags)
    : catalog_(&catalog),
      backends_(backends_to_ask(catalog.registry.backends, device_flags)),
      processes_(for_devices(catalog, options, backends_)),
      runner_(catalog, *processes_, {survey_timeout_s}) {}

DeviceRecord DeviceFinder::with_ceilings(const DeviceRecord& device, std::size_t own_processes) {
  return parse_survey(runner_.ask(ceilings_request(device, own_processes))).devices.at(0);
}

Survey DeviceFinder::survey() {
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
