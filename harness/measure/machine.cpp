#include "measure/machine.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

namespace gpugauge {

Discovery& Machine::discover(const Backend& backend) {
  if (!discoveries_.contains(backend.name)) discoveries_[backend.name] = backend.discover();
  return discoveries_[backend.name];
}

Survey Machine::survey(const std::string& backend_name) {
  const std::vector<Backend>& all = catalog_->registry.backends;
  const auto named = std::find_if(all.begin(), all.end(),
                                  [&](const Backend& it) { return it.name == backend_name; });
  if (named == all.end()) return {};
  const Backend& backend = *named;
  const Discovery& discovery = discover(backend);
  Survey found{.devices = {}, .unavailable = discovery.unavailable};
  for (const auto& device : discovery.devices) {
    const DeviceInfo info = device->describe();
    DeviceRecord record{.id = info.id,
                        .backend = backend.name,
                        .type = info.type,
                        .name = info.name,
                        .host = host_name(),
                        .driver = info.driver,
                        .memory_bytes = info.memory_bytes,
                        .card = info.card};
    if (const auto sensors = device->sensors()) {
      record.is_exclusive = sensors->is_exclusive();
      record.pci_bus_id = sensors->pci_bus_id();
      record.health_before = sensors->health();
    }
    for (const Library& library : catalog_->registry.libraries) {
      if (library.backend == backend.name) record.libraries[library.name] = library.version();
    }
    if (!info.kernel_code.empty()) record.libraries["kernels"] = info.kernel_code;
    found.devices.push_back(record);
  }
  return found;
}

Device& Machine::device(const std::string& backend, const std::string& id) {
  for (const Backend& candidate : catalog_->registry.backends) {
    if (candidate.name != backend) continue;
    for (const auto& device : discover(candidate).devices) {
      if (device->describe().id == id) return *device;
    }
  }
  throw std::runtime_error(fmt::format("the device {} is no longer there", id));
}

void add_unseen_gpus(const std::vector<Backend>& surveyed, Survey& survey) {
  for (const Backend& backend : surveyed) {
    if (!backend.cure_for_unseen_gpu) continue;
    for (const DeviceRecord& gpu : survey.devices) {
      const bool is_seen =
          std::any_of(survey.devices.begin(), survey.devices.end(), [&](const DeviceRecord& other) {
            // A driver may add to the name, as for a slice of a GPU.
            return other.backend == backend.name &&
                   (other.name.starts_with(gpu.name) || gpu.name.starts_with(other.name));
          });
      if (gpu.type != DeviceType::gpu || is_seen) continue;
      const std::string cure = backend.cure_for_unseen_gpu({.id = gpu.id, .name = gpu.name});
      if (cure.empty()) continue;
      survey.unavailable.push_back(
          {.what = backend.name + "/gpu",
           .why = fmt::format("{} sees {}, and {} does not", gpu.backend, gpu.name, backend.name),
           .cure = cure});
      break;
    }
  }
}

std::string host_name() {
  const char* node = std::getenv("SLURMD_NODENAME");
  if (node != nullptr) return node;
  utsname system{};
  return uname(&system) == 0 ? system.nodename : "";
}

}  // namespace gpugauge
