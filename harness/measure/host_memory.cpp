#include "measure/host_memory.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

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
  std::filesystem::path group = "/sys/fs/cgroup";
  for (const auto& part : std::filesystem::path(".") / line_after("/proc/self/cgroup", "0::/")) {
    group /= part;
    std::uint64_t limit = 0;
    if (std::ifstream(group / "memory.max") >> limit) least = std::min(least, limit);
  }
  return least;
}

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

}  // namespace gpugauge
