#include "fuzz/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

namespace gpugauge {
namespace {

struct Rule {
  std::string text;
  std::function<bool(const Point&)> holds;
};

std::vector<Rule> rules_for(const std::vector<Axis>& axes, std::size_t axis,
                            const std::set<std::int64_t>& failed) {
  const std::string& name = axes[axis].name;
  std::vector<Rule> rules;
  const auto add = [&](const std::string& words, auto holds) {
    rules.push_back({name + " " + words, [=](const Point& it) { return holds(it.sizes[axis]); }});
  };
  const std::int64_t least = *failed.begin();
  const std::int64_t most = *failed.rbegin();
  if (least == most) add(fmt::format("is {}", least), [=](auto size) { return size == least; });
  if (failed.size() < 3) return rules;
  for (std::int64_t step = 2; step <= 4096; step *= 2) {
    add(step == 2 ? "is odd" : fmt::format("is not a multiple of {}", step),
        [=](auto size) { return size % step != 0; });
  }
  add("is not a power of two",
      [](auto size) { return !std::has_single_bit(static_cast<std::uint64_t>(size)); });
  add(fmt::format("is {} or more", least), [=](auto size) { return size >= least; });
  add(fmt::format("is {} or less", most), [=](auto size) { return size <= most; });
  for (std::size_t other = axis + 1; other < axes.size(); ++other) {
    rules.push_back({fmt::format("{} and {} differ", name, axes[other].name),
                     [=](const Point& it) { return it.sizes[axis] != it.sizes[other]; }});
  }
  return rules;
}

}  // namespace

std::string pattern_of(const std::vector<Axis>& axes, const std::map<Point, bool>& fails) {
  const auto failures = std::ranges::count_if(fails, [](const auto& it) { return it.second; });
  if (failures < 2 || std::ssize(fails) - failures < 2) return "";
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::set<std::int64_t> failed;
    for (const auto& [point, has_failed] : fails) {
      if (has_failed) failed.insert(point.sizes[axis]);
    }
    for (const Rule& rule : rules_for(axes, axis, failed)) {
      if (std::ranges::all_of(fails,
                              [&](const auto& it) { return rule.holds(it.first) == it.second; })) {
        return rule.text;
      }
    }
  }
  return "";
}

}  // namespace gpugauge
