#include "measure/card.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <set>

namespace gpugauge {
namespace {

// NVML comes with the driver, but its header does not, so these repeat its binary interface.
constexpr int nvml_sm_clock = 1;
constexpr int nvml_memory_clock = 2;
constexpr int nvml_die_sensor = 0;

struct NvmlProcess {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

constexpr std::pair<unsigned long long, const char*> nvml_throttle_bits[] = {
    {0x02, "clock-setting"}, {0x04, "power-limit"}, {0x08, "hardware-slowdown"},
    {0x10, "sync-boost"},    {0x60, "temperature"}, {0x80, "power-brake"}};

/// Returns whether NVML has the function, and it succeeded.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

/// For the functions whose last argument takes the answer.
template <class Answer, class... Arguments>
std::optional<Answer> ask_nvml(const char* name, Arguments... arguments) {
  Answer answer{};
  return call_nvml(name, arguments..., &answer) ? std::optional(answer) : std::nullopt;
}

}  // namespace

std::optional<Card> Card::of(const DeviceInfo& device) {
  if (!device.uuid) return std::nullopt;
  static const bool has_started = call_nvml("nvmlInit_v2");
  if (!has_started) return std::nullopt;
  const auto part = [uuid = std::span(*device.uuid)](std::size_t start, std::size_t bytes) {
    return fmt::format("-{:02x}", fmt::join(uuid.subspan(start, bytes), ""));
  };
  const std::string name = "GPU" + part(0, 4) + part(4, 2) + part(6, 2) + part(8, 2) + part(10, 6);
  const auto handle = ask_nvml<void*>("nvmlDeviceGetHandleByUUID", name.c_str());
  return handle ? std::optional(Card(*handle)) : std::nullopt;
}

CardState Card::state() const {
  CardState state{.throttle_reasons = throttle_reasons()};
  const auto read = [&](const char* key, double per_unit, const char* function, auto... which) {
    if (const auto value = ask_nvml<unsigned>(function, handle_, which...)) {
      state.readings[key] = *value / per_unit;
    }
  };
  read("sm_clock_mhz", 1, "nvmlDeviceGetClockInfo", nvml_sm_clock);
  read("max_sm_clock_mhz", 1, "nvmlDeviceGetMaxClockInfo", nvml_sm_clock);
  read("memory_clock_mhz", 1, "nvmlDeviceGetClockInfo", nvml_memory_clock);
  read("power_limit_w", 1000, "nvmlDeviceGetEnforcedPowerLimit");
  read("temperature_c", 1, "nvmlDeviceGetTemperature", nvml_die_sensor);
  read("pcie_generation", 1, "nvmlDeviceGetCurrPcieLinkGeneration");
  read("pcie_lanes", 1, "nvmlDeviceGetCurrPcieLinkWidth");
  return state;
}

std::vector<std::string> Card::throttle_reasons() const {
  const auto bits =
      ask_nvml<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_);
  std::vector<std::string> reasons;
  for (const auto& [mask, reason] : nvml_throttle_bits) {
    if ((bits.value_or(0) & mask) != 0) reasons.emplace_back(reason);
  }
  return reasons;
}

std::optional<double> Card::energy_j() const {
  const auto millijoules =
      ask_nvml<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", handle_);
  return millijoules ? std::optional(static_cast<double>(*millijoules) / 1000) : std::nullopt;
}

/// Inside a container NVML gives the host's process ids, so processes are counted, not named.
std::optional<Warning> Card::check_sharing(std::size_t own_processes) const {
  unsigned count = 1024;
  std::vector<NvmlProcess> processes(count);
  if (!call_nvml("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, processes.data())) {
    return std::nullopt;
  }
  std::set<unsigned> ids;
  for (const NvmlProcess& process : std::span(processes).first(count)) ids.insert(process.pid);
  if (ids.size() <= own_processes) return std::nullopt;
  const std::size_t others = ids.size() - own_processes;
  return Warning{"shared-device",
                 fmt::format("{} other process{} had the card open; nvidia-smi lists its users",
                             others, others == 1 ? "" : "es")};
}

}  // namespace gpugauge
