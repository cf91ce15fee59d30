#include "common/nvidia.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <set>

namespace gpugauge::nvidia {
namespace {

// NVML comes with the driver, but its header does not, so these repeat its binary interface.
constexpr int nvml_sm_clock = 1;
constexpr int nvml_memory_clock = 2;
constexpr int nvml_die_sensor = 0;
constexpr int nvml_exclusive_process = 3;

struct NvmlProcess {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct NvmlMemory {
  unsigned long long total, free, used;
};

struct NvmlPci {
  std::array<char, 16> short_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> id;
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

class Nvml : public Sensors {
 public:
  explicit Nvml(void* handle) : handle_(handle) {}

  [[nodiscard]] CardState state() const override {
    CardState state;
    const auto read = [&](const char* key, double per_unit, const char* function, auto... which) {
      if (const auto value = ask_nvml<unsigned>(function, handle_, which...)) {
        state.readings[key] = *value / per_unit;
      }
    };
    const auto bits =
        ask_nvml<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_);
    for (const auto& [mask, reason] : nvml_throttle_bits) {
      if ((bits.value_or(0) & mask) != 0) state.throttle_reasons.emplace_back(reason);
    }
    read("sm_clock_mhz", 1, "nvmlDeviceGetClockInfo", nvml_sm_clock);
    read("max_sm_clock_mhz", 1, "nvmlDeviceGetMaxClockInfo", nvml_sm_clock);
    read("memory_clock_mhz", 1, "nvmlDeviceGetClockInfo", nvml_memory_clock);
    read("power_limit_w", 1000, "nvmlDeviceGetEnforcedPowerLimit");
    read("temperature_c", 1, "nvmlDeviceGetTemperature", nvml_die_sensor);
    read("pcie_generation", 1, "nvmlDeviceGetCurrPcieLinkGeneration");
    read("pcie_lanes", 1, "nvmlDeviceGetCurrPcieLinkWidth");
    return state;
  }

  /// The counter's steps are 20 to 100 ms apart.
  [[nodiscard]] std::optional<double> energy_j() const override {
    const auto millijoules =
        ask_nvml<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", handle_);
    return millijoules ? std::optional(static_cast<double>(*millijoules) / 1000) : std::nullopt;
  }

  /// Inside a container NVML gives the host's process ids, so processes are counted, not named.
  [[nodiscard]] std::optional<std::size_t> processes() const override {
    unsigned count = 1024;
    std::vector<NvmlProcess> listed(count);
    if (!call_nvml("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, listed.data())) {
      return std::nullopt;
    }
    std::set<unsigned> ids;
    for (const NvmlProcess& process : std::span(listed).first(count)) ids.insert(process.pid);
    return ids.size();
  }

  [[nodiscard]] bool is_exclusive() const override {
    return ask_nvml<int>("nvmlDeviceGetComputeMode", handle_) == nvml_exclusive_process;
  }

  [[nodiscard]] std::map<std::string, double> health() const override {
    std::map<std::string, double> counts;
    constexpr int since_driver_load = 0;
    for (const int is_double : {0, 1}) {
      if (const auto errors = ask_nvml<unsigned long long>("nvmlDeviceGetTotalEccErrors", handle_,
                                                           is_double, since_driver_load)) {
        counts[is_double != 0 ? "ecc_uncorrected" : "ecc_corrected"] = static_cast<double>(*errors);
      }
      std::vector<unsigned long long> pages(1024);
      auto count = static_cast<unsigned>(pages.size());
      if (call_nvml("nvmlDeviceGetRetiredPages", handle_, is_double, &count, pages.data())) {
        counts["retired_pages"] += count;
      }
    }
    if (unsigned mild = 0, grave = 0, is_pending = 0, has_failed = 0;
        call_nvml("nvmlDeviceGetRemappedRows", handle_, &mild, &grave, &is_pending, &has_failed)) {
      counts.insert({{"remapped_rows", mild + grave},
                     {"remap_pending", is_pending},
                     {"remap_failed", has_failed}});
    }
    if (const auto replays = ask_nvml<unsigned>("nvmlDeviceGetPcieReplayCounter", handle_)) {
      counts["pcie_replays"] = *replays;
    }
    return counts;
  }

  [[nodiscard]] std::optional<double> power_w() const override {
    const auto milliwatts = ask_nvml<unsigned>("nvmlDeviceGetPowerUsage", handle_);
    return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> free_bytes() const override {
    const auto memory = ask_nvml<NvmlMemory>("nvmlDeviceGetMemoryInfo", handle_);
    return memory ? std::optional<std::size_t>(memory->free) : std::nullopt;
  }

  [[nodiscard]] std::string pci_bus_id() const override {
    const auto pci = ask_nvml<NvmlPci>("nvmlDeviceGetPciInfo_v3", handle_);
    return pci ? pci->id.data() : "";
  }

 private:
  void* handle_;
};

}  // namespace

std::string card_name(std::span<const std::byte, 16> uuid) {
  std::string name;
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    const bool opens_group = i == 4 || i == 6 || i == 8 || i == 10;
    name += fmt::format("{}{:02x}", opens_group ? "-" : "", std::to_integer<unsigned>(uuid[i]));
  }
  return name;
}

std::unique_ptr<Sensors> sensors_of(const std::string& card) {
  if (card.empty()) return nullptr;
  static const bool has_started = call_nvml("nvmlInit_v2");
  if (!has_started) return nullptr;
  const auto handle = ask_nvml<void*>("nvmlDeviceGetHandleByUUID", ("GPU-" + card).c_str());
  return handle ? std::make_unique<Nvml>(*handle) : nullptr;
}

}  // namespace gpugauge::nvidia
