#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <set>
#include <string>

/// What Linux tells of the host's processor.
namespace gpugauge::cpu {

inline std::uint64_t system_figure(int name) {
  return static_cast<std::uint64_t>(std::max(sysconf(name), 0L));
}

/// The first value of this key in /proc/cpuinfo, or nothing.
inline std::string cpuinfo(const std::string& key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(key) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

/// On aarch64 the kernel gives only the numbers of the core's designer and design.
inline std::string processor_name() {
  const std::string part = cpuinfo("CPU part");
  if (part.empty()) {
    const std::string model = cpuinfo("model name");
    return model.empty() ? "CPU" : model;
  }
  const std::string implementer = cpuinfo("CPU implementer");
  const std::map<std::string, std::string> arm_cores{
      {"0xd07", "Cortex-A57"},  {"0xd08", "Cortex-A72"},  {"0xd0b", "Cortex-A76"},
      {"0xd0c", "Neoverse N1"}, {"0xd40", "Neoverse V1"}, {"0xd42", "Cortex-A78AE"},
      {"0xd49", "Neoverse N2"}, {"0xd4f", "Neoverse V2"}, {"0xd83", "Neoverse V3AE"},
      {"0xd84", "Neoverse V3"}};
  if (implementer == "0x41" && arm_cores.contains(part)) return "Arm " + arm_cores.at(part);
  return "aarch64, implementer " + implementer + ", part " + part;
}

/// All the caches from level 2 on that the kernel lists, each counted once.
inline std::uint64_t listed_cache_bytes() {
  std::set<std::pair<int, std::string>> seen;
  std::uint64_t total_bytes = 0;
  for (std::uint64_t core = 0, cores = system_figure(_SC_NPROCESSORS_CONF); core < cores; ++core) {
    const std::string caches =
        "/sys/devices/system/cpu/cpu" + std::to_string(core) + "/cache/index";
    for (int index = 0;; ++index) {
      const std::string cache = caches + std::to_string(index);
      int level = 0;
      if (!(std::ifstream(cache + "/level") >> level)) break;
      std::string sharers;
      std::uint64_t size_kib = 0;
      std::ifstream(cache + "/shared_cpu_list") >> sharers;
      std::ifstream(cache + "/size") >> size_kib;
      if (level > 1 && seen.emplace(level, sharers).second) total_bytes += size_kib * 1024;
    }
  }
  return total_bytes;
}

/// An upper bound of the cache that these threads can fill. glibc knows no sizes on aarch64, and
/// some firmware tells the kernel none either: it is then taken to be as large as Grace's.
inline std::uint64_t processor_cache_bytes(int threads) {
  constexpr std::uint64_t least_bytes = 16U << 20U;
  constexpr std::uint64_t unknown_bytes = 192U << 20U;
  std::uint64_t bytes = system_figure(_SC_LEVEL3_CACHE_SIZE) +
                        static_cast<std::uint64_t>(threads) * system_figure(_SC_LEVEL2_CACHE_SIZE);
  if (bytes == 0) bytes = listed_cache_bytes();
  return bytes == 0 ? unknown_bytes : std::max(bytes, least_bytes);
}

}  // namespace gpugauge::cpu
