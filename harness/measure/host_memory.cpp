#include "measure/host_memory.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <system_error>

namespace gpugauge {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 20U;
constexpr auto unlimited = std::numeric_limits<std::uint64_t>::max();

/// The rest of the first line of `file` that begins with `prefix`.
std::string line_after(const std::filesystem::path& file, const std::string& prefix) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return {};
}

/// Containers and Slurm jobs set a limit on the process's group, or on one above it.
std::uint64_t control_group_limit_bytes() {
  std::uint64_t least = unlimited;
  const auto visit = [&least](std::filesystem::path group, const std::string& own,
                              const char* file) {
    for (const auto& part : std::filesystem::path(".") / own) {
      group /= part;
      std::uint64_t limit = 0;
      if (std::ifstream(group / file) >> limit) least = std::min(least, limit);
    }
  };
  visit("/sys/fs/cgroup", line_after("/proc/self/cgroup", "0::/"), "memory.max");
  // Version 1 of control groups names the controller, and keeps its tree in a folder of its own.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string marker = ":memory:/";
    const std::size_t at = line.find(marker);
    if (at != std::string::npos) {
      visit("/sys/fs/cgroup/memory", line.substr(at + marker.size()), "memory.limit_in_bytes");
    }
  }
  return least;
}

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
  }
  return cores;
}

/// How long all processes together have run on the allowed cores.
double cores_busy_s() {
  const cpu_set_t cores = allowed_cores();
  std::ifstream stat("/proc/stat");
  double ticks = 0;
  for (std::string line; std::getline(stat, line) && line.starts_with("cpu");) {
    std::istringstream fields(line.substr(3));
    std::size_t core = 0;
    double user = 0, nice = 0, system = 0;
    if (line[3] != ' ' && fields >> core >> user >> nice >> system && CPU_ISSET(core, &cores)) {
      ticks += user + nice + system;
    }
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double process_cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

std::uint64_t available_host_bytes() {
  const std::uint64_t available = std::stoull(line_after("/proc/meminfo", "MemAvailable:")) * 1024;
  return std::min(available, control_group_limit_bytes());
}

void copy_bytes(ConstBytes from, Bytes to) {
#pragma omp parallel for if (from.size() > chunk_bytes)
  for (std::size_t begin = 0; begin < from.size(); begin += chunk_bytes) {
    std::memcpy(&to[begin], &from[begin], std::min(chunk_bytes, from.size() - begin));
  }
}

std::optional<std::size_t> first_difference(ConstBytes a, ConstBytes b) {
  std::size_t first = a.size();
#pragma omp parallel for reduction(min : first) if (a.size() > chunk_bytes)
  for (std::size_t begin = 0; begin < a.size(); begin += chunk_bytes) {
    if (std::memcmp(&a[begin], &b[begin], std::min(chunk_bytes, a.size() - begin)) == 0) continue;
    std::size_t at = begin;
    while (a[at] == b[at]) ++at;
    first = std::min(first, at);
  }
  return first < a.size() ? std::optional(first) : std::nullopt;
}

HostLoad::HostLoad() : busy_s_(cores_busy_s()), own_s_(process_cpu_s()) {}

CoreUse HostLoad::use(double own_processes) const {
  const cpu_set_t allowed = allowed_cores();
  const double cores = CPU_COUNT(&allowed);
  const double others_s = cores_busy_s() - busy_s_ - own_processes * (process_cpu_s() - own_s_);
  // The kernel counts each core's time in hundredths of a second.
  const double uncertain_s = 0.02 * std::sqrt(cores);
  return {cores, others_s > uncertain_s ? others_s / stopwatch_.elapsed_s() : 0};
}

}  // namespace gpugauge
