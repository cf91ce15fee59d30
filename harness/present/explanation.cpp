#include "present/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "present/readable.hpp"
#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

struct Launches {
  const KernelRecord* kernel;
  std::size_t count = 0;
  double time_s = 0;
};

std::vector<Launches> slowest_first(const Result& result) {
  std::vector<Launches> groups;
  for (const KernelRecord& kernel : result.kernels) {
    auto group = std::ranges::find_if(groups, [&](const Launches& it) {
      return it.kernel->name == kernel.name && it.kernel->grid == kernel.grid &&
             it.kernel->block == kernel.block;
    });
    if (group == groups.end()) group = groups.insert(group, {&kernel});
    ++group->count;
    group->time_s += kernel.time_s;
  }
  std::ranges::stable_sort(groups, std::greater(), &Launches::time_s);
  return groups;
}

/// Without its return type, template arguments and parameters.
std::string brief_name(std::string name) {
  const std::string_view unnamed = "(anonymous namespace)::";
  while (name.find(unnamed) != std::string::npos) name.erase(name.find(unnamed), unnamed.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  return name.substr(0, std::min<std::size_t>(name.find_first_of("<("), 60));
}

std::string extents_text(std::vector<std::size_t> extents) {
  while (extents.size() > 1 && extents.back() == 1) extents.pop_back();
  return fmt::format("{}", fmt::join(extents, "×"));
}

}  // namespace

std::vector<std::string> kernel_lines(const Result& result) {
  std::vector<std::string> lines;
  for (const auto& [kernel, count, time_s] : slowest_first(result)) {
    std::string& line = lines.emplace_back(fmt::format("{} in {}{}", duration_text(time_s),
                                                       count > 1 ? fmt::format("{} × ", count) : "",
                                                       brief_name(kernel->name)));
    if (kernel->grid.empty()) continue;
    line += fmt::format(
        ": {} blocks of {}, {} registers, {} B spills and stack, {} B shared, {} occupancy",
        extents_text(kernel->grid), extents_text(kernel->block), kernel->registers,
        kernel->spill_bytes, kernel->shared_bytes, percent_text(kernel->occupancy));
  }
  return lines;
}

std::string bound_text(const Report& report, const Result& result) {
  if (is_host_bound(result)) {
    return fmt::format("In a loop, the host bounds it: launching a call takes {}.",
                       duration_text(result.time.value().enqueue_s));
  }
  const auto time_s = time_of(result);
  if (!time_s || result.kernels.empty()) return "";
  const Floors floors = floors_of(report, result);
  const std::string memory = percent_text(floors.memory_s / *time_s) + " of the copy rate";
  if (floors.arithmetic_s > std::max(floors.memory_s, *time_s / 2)) {
    return fmt::format("Arithmetic bounds it: it reaches {} of the {} rate.",
                       percent_text(floors.arithmetic_s / *time_s), ceiling_type(report, result));
  }
  if (floors.memory_s > *time_s / 2) return "Memory bounds it: it reaches " + memory + ".";

  double inside_s = 0;
  for (const KernelRecord& kernel : result.kernels) inside_s += kernel.time_s;
  const auto launches = static_cast<double>(result.kernels.size());
  if (inside_s < *time_s / 2 || inside_s < launches * floors.launch_s) {
    return fmt::format("Launches bound it: it has {}, of {} on average.",
                       counted(result.kernels.size(), "kernel"),
                       duration_text(inside_s / launches));
  }
  const KernelRecord& slowest = *slowest_first(result).front().kernel;
  if (slowest.device_share < 0.75) {
    return fmt::format("Too few blocks bound it: {} has work for {} of the multiprocessors.",
                       brief_name(slowest.name), percent_text(slowest.device_share));
  }
  if (floors.arithmetic_s == 0) {
    return "It reaches " + memory +
           ", so arithmetic or traffic beyond the least bounds it; flops= would tell which.";
  }
  return fmt::format("{} is the nearer bound, but it reaches only {} and {} of the {} rate.",
                     floors.memory_s > floors.arithmetic_s ? "Memory" : "Arithmetic", memory,
                     percent_text(floors.arithmetic_s / *time_s), ceiling_type(report, result));
}

}  // namespace gpugauge
