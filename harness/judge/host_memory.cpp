#include "judge/host_memory.hpp"

#include <sys/shm.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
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

SharedMemory::SharedMemory(int id, int flags) : id_(id) {
  void* start = shmat(id, nullptr, flags);
  const int error = errno;
  // Marked at once, so that it goes with its last user, however that ends.
  shmctl(id, IPC_RMID, nullptr);
  if (reinterpret_cast<std::intptr_t>(start) == -1) {
    if (error == ENOMEM) throw std::bad_alloc();
    throw std::system_error(error, std::generic_category(), "opening shared memory");
  }
  start_ = {static_cast<std::byte*>(start), shmdt};
}

SharedMemory SharedMemory::create(std::size_t size_bytes) {
  const int id = shmget(IPC_PRIVATE, std::max<std::size_t>(size_bytes, 1), 0600 | SHM_NORESERVE);
  if (id != -1) return {id, 0};
  if (errno == ENOMEM) throw std::bad_alloc();
  throw std::system_error(errno, std::generic_category(),
                          "making shared memory, whose limits `ipcs -l` shows");
}

SharedMemory SharedMemory::open_to_read(int id) { return {id, SHM_RDONLY}; }

}  // namespace gpugauge
