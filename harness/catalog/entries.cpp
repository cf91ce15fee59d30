#include <fmt/core.h>

#include <algorithm>

#include "catalog/modules.hpp"
#include "catalog/problems.hpp"
#include "catalog/program.hpp"
#include "catalog/values.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// `--set [WORKLOAD.]KEY=V1,V2`
struct SetFlag {
  std::string workload;
  std::string key;
  std::vector<std::string> values;

  [[nodiscard]] bool reaches(const std::string& name) const {
    return workload.empty() || workload == name;
  }
};

SetFlag parse_set(const std::string& text) {
  const std::vector<std::string> sides = split(text, '=');
  if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
    throw BadInput(fmt::format("--set {}: write KEY=V1,V2, with one --set for each key", text));
  }
  const std::vector<std::string> values = comma_separated({sides[1]});
  const std::size_t dot = sides[0].rfind('.');
  if (dot == std::string::npos) return {"", sides[0], values};
  return {sides[0].substr(0, dot), sides[0].substr(dot + 1), values};
}

void require_set_is_used(const Catalog& catalog, const std::vector<SuiteEntry>& entries,
                         const std::string& text) {
  const SetFlag flag = parse_set(text);
  if (!flag.workload.empty()) find_workload(catalog, flag.workload);
  std::vector<std::string> keys;
  for (const SuiteEntry& entry : entries) {
    if (!flag.reaches(entry.workload)) continue;
    for (const Parameter& parameter : find_workload(catalog, entry.workload).parameters) {
      if (parameter.name == flag.key) return;
      keys.push_back(parameter.name);
    }
  }
  if (keys.empty() && !flag.workload.empty()) {
    throw BadInput(
        fmt::format("--set {}: {} is not among the selected workloads", text, flag.workload));
  }
  throw BadInput(fmt::format("--set {}: {}", text, unknown_name("parameter", flag.key, keys)));
}

std::vector<SuiteEntry> entries_before_set(const Catalog& catalog, const Selection& selection) {
  const std::vector<std::string>& named = selection.workloads;
  std::vector<SuiteEntry> entries;
  for (const std::string& name : named) {
    if (name.find('=') != std::string::npos) {
      throw BadInput(fmt::format("{0} is not a workload: write --set {0}", name));
    }
    entries.push_back({.workload = find_workload(catalog, name).name});
  }
  if (!selection.suite && !named.empty()) return entries;

  const std::string suite = selection.suite.value_or(std::string(default_suite));
  entries = load_suite(suite);
  if (named.empty()) return entries;
  std::erase_if(entries,
                [&named](const SuiteEntry& entry) { return !contains(named, entry.workload); });
  for (const std::string& name : named) {
    if (std::none_of(entries.begin(), entries.end(),
                     [&name](const SuiteEntry& entry) { return entry.workload == name; })) {
      throw NothingToRun(fmt::format("the suite {} has no problem of '{}'", suite, name));
    }
  }
  return entries;
}

/// The workload's named problems take the place of an entry that leaves it its defaults.
std::vector<SuiteEntry> with_named_problems(const SuiteEntry& entry, const Workload& workload,
                                            const Assignments& overrides) {
  if (!entry.set.empty() || workload.problems.empty()) return {entry};
  std::vector<SuiteEntry> entries;
  for (const auto& [title, params] : workload.problems) {
    SuiteEntry& named = entries.emplace_back(entry);
    bool is_replaced = !overrides.empty();
    for (const auto& [name, value] : params) {
      named.set[name] = {value_text(value)};
      is_replaced = is_replaced && overrides.contains(name);
    }
    named.title = is_replaced ? "" : title;
  }
  return entries;
}

}  // namespace

void add_selected_plugins(Selection& selection, std::vector<std::string>& plugins) {
  const auto add_once = [&plugins](const std::string& file) {
    for (const std::string& known : plugins) {
      if (std::error_code missing; std::filesystem::equivalent(known, file, missing)) return known;
    }
    return plugins.emplace_back(file);
  };
  for (const std::string& file : plugins_of_suite(selection.suite.value_or(""))) add_once(file);
  for (std::string& name : selection.workloads) {
    if (is_bench_file(name)) name = add_once(name);
  }
}

void expand_bench_files(Selection& selection, const BenchFiles& bench_files) {
  for (const std::string& name : std::exchange(selection.workloads, {})) {
    const auto names = is_bench_file(name) ? bench_files.at(name).workloads : std::vector{name};
    selection.workloads.insert(selection.workloads.end(), names.begin(), names.end());
  }
}

Assignments overrides_for(const Workload& workload, const std::vector<std::string>& sets) {
  Assignments general;
  Assignments specific;
  for (const std::string& text : sets) {
    const SetFlag flag = parse_set(text);
    if (!flag.reaches(workload.name) || !contains(names_of(workload.parameters), flag.key)) {
      continue;
    }
    std::vector<std::string>& values = (flag.workload.empty() ? general : specific)[flag.key];
    values.insert(values.end(), flag.values.begin(), flag.values.end());
  }
  specific.merge(general);
  return specific;
}

std::vector<std::string> doubts_about_sets(const Catalog& catalog,
                                           const std::vector<SuiteEntry>& entries,
                                           const std::vector<std::string>& sets) {
  std::vector<SetFlag> flags;
  std::transform(sets.begin(), sets.end(), std::back_inserter(flags), parse_set);
  const auto has_leading_zero = [](const std::string& value) {
    return value.size() > 1 && value[0] == '0' && value[1] >= '0' && value[1] <= '9';
  };
  std::vector<std::string> doubts;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const SetFlag& flag = flags[i];
    const auto takes_it = [&](const SuiteEntry& entry) {
      return contains(names_of(find_workload(catalog, entry.workload).parameters), flag.key) &&
             std::none_of(flags.begin(), flags.end(), [&](const SetFlag& other) {
               return other.workload == entry.workload && other.key == flag.key;
             });
    };
    if (flag.workload.empty() && std::none_of(entries.begin(), entries.end(), takes_it)) {
      doubts.push_back(
          fmt::format("--set {} has no effect: --set WORKLOAD.{} replaces it", sets[i], flag.key));
    }
    if (std::any_of(flag.values.begin() + 1, flag.values.end(), has_leading_zero)) {
      doubts.push_back(fmt::format("--set {} is {} values; a decimal fraction takes a point",
                                   sets[i], flag.values.size()));
    }
  }
  return doubts;
}

std::vector<SuiteEntry> select_entries(const Catalog& catalog, const Selection& selection) {
  // After "--set n=64, 128" the shell leaves a word that would pass for a misspelt workload.
  for (const std::string& text : selection.sets) parse_set(text);
  for (const auto& names : {selection.devices, selection.impls}) comma_separated(names);
  std::vector<SuiteEntry> entries;
  for (const SuiteEntry& given : entries_before_set(catalog, selection)) {
    const Workload& workload = with_context(
        given.origin, [&] { return std::cref(find_workload(catalog, given.workload)); });
    const Assignments overrides = overrides_for(workload, selection.sets);
    for (SuiteEntry& entry : with_named_problems(given, workload, overrides)) {
      for (const auto& [name, values] : overrides) entry.set[name] = values;
      entries.push_back(std::move(entry));
    }
  }
  for (const std::string& text : selection.sets) require_set_is_used(catalog, entries, text);
  return entries;
}

}  // namespace gpugauge
