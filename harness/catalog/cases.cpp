#include "catalog/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/modules.hpp"
#include "support/filter.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

bool allows(const std::vector<std::string>& wanted, const std::string& name) {
  return wanted.empty() || contains(wanted, name);
}

/// The module or backend that would have had `name`, if one did not load.
const Unavailable* find_unavailable(const Survey& survey, const std::string& name) {
  for (const Unavailable& missing : survey.unavailable) {
    if (missing.what == name || missing.what.ends_with("/" + name)) return &missing;
  }
  return nullptr;
}

/// Every GPU, and the CPUs of each backend that has no GPU.
bool is_default(const Survey& survey, const DeviceRecord& device) {
  if (device.type == DeviceType::accelerator) return false;
  return device.type == DeviceType::gpu ||
         std::none_of(survey.devices.begin(), survey.devices.end(), [&](const DeviceRecord& other) {
           return other.backend == device.backend && other.type == DeviceType::gpu;
         });
}

std::vector<DeviceRecord> select_devices(const Survey& survey,
                                         const std::vector<std::string>& wanted) {
  std::vector<DeviceRecord> devices;
  std::vector<std::string> known;
  for (const DeviceRecord& device : survey.devices) {
    known.insert(known.end(), {device.id, device.backend});
    const bool is_gpu = device.type == DeviceType::gpu;
    if (is_gpu) known.emplace_back("gpu");
    if (wanted.empty() ? is_default(survey, device)
                       : contains(wanted, device.id) || contains(wanted, device.backend) ||
                             (is_gpu && contains(wanted, "gpu"))) {
      devices.push_back(device);
    }
  }
  for (const std::string& name : wanted) {
    if (contains(known, name)) continue;
    if (name == "gpu") {
      throw BadInput("--device gpu: no GPU was found; `gpugauge devices` says why");
    }
    const Unavailable* missing = find_unavailable(survey, name.substr(0, name.find(':')));
    throw BadInput(missing != nullptr ? explain(*missing) : unknown_name("device", name, known));
  }
  return devices;
}

/// A misspelt name must not drop cases in silence. A name that only this machine lacks may.
void require_known_names(const Catalog& catalog, const Survey& survey, const SuiteEntry& entry) {
  const auto require_known = [&](const std::string& kind, const std::vector<std::string>& names,
                                 const std::vector<std::string>& known) {
    for (const std::string& name : names) {
      if (!contains(known, name) && find_unavailable(survey, name) == nullptr) {
        throw BadInput(unknown_name(kind, name, known));
      }
    }
  };
  require_known("backend", entry.backends, names_of(catalog.registry.backends));

  std::vector<std::string> implementations = catalog.absent_implementations;
  for (const Implementation& each : catalog.registry.implementations) {
    if (entry.workload.empty() || each.workload == entry.workload) {
      implementations.push_back(each.name);
    }
  }
  require_known(entry.workload.empty() ? "implementation" : entry.workload + " implementation",
                entry.impls, implementations);
}

/// Whether the case is timed; nothing if no entry asks for it.
std::optional<bool> timing_asked_for(const SelectedProblems& selected,
                                     const SelectedProblem& problem,
                                     const Implementation& implementation) {
  std::optional<bool> timed;
  for (const std::size_t index : problem.entries) {
    const SuiteEntry& entry = selected.entries[index];
    if (allows(entry.backends, implementation.backend) &&
        allows(entry.impls, implementation.name)) {
      timed = timed.value_or(false) || entry.timed;
    }
  }
  return timed;
}

/// Two models may share a shape.
std::string title_of(const SelectedProblems& selected, const SelectedProblem& problem) {
  std::vector<std::string> titles;
  for (const std::size_t index : problem.entries) {
    const std::string& title = selected.entries[index].title;
    if (!title.empty() && !contains(titles, title)) titles.push_back(title);
  }
  return fmt::format("{}", fmt::join(titles, ", "));
}

[[noreturn]] void fail_as_empty(const Survey& survey, const Selection& selection,
                                const std::vector<DeviceRecord>& devices, std::size_t problem_count,
                                const std::optional<Shard>& shard) {
  std::vector<std::string> causes;
  if (selection.filter) causes.push_back("--filter " + *selection.filter);
  if (!selection.impls.empty()) {
    causes.push_back(fmt::format("--impl {}", fmt::join(selection.impls, ",")));
  }
  if (shard) causes.push_back(fmt::format("--shard {}/{}", shard->index, shard->count));
  std::vector<std::string> ids;
  ids.reserve(devices.size());
  for (const DeviceRecord& device : devices) ids.push_back(device.id);
  causes.push_back(fmt::format("the devices {}", fmt::join(ids, ", ")));
  std::string message =
      fmt::format("no case of the {} matches {}", counted(problem_count, "selected problem"),
                  fmt::join(causes, " and "));
  const std::vector<std::string> impls = comma_separated(selection.impls);
  for (const Unavailable& missing : survey.unavailable) {
    if (missing.what.find('/') == std::string::npos ||
        contains(impls, missing.what.substr(missing.what.find('/') + 1))) {
      message += "; " + explain(missing);
    }
  }
  throw NothingToRun(message);
}

}  // namespace

std::vector<SelectedCase> select_cases(const Catalog& catalog, const Survey& survey,
                                       const SelectedProblems& selected, const Selection& selection,
                                       const std::optional<Shard>& shard) {
  const std::vector<DeviceRecord> devices =
      select_devices(survey, comma_separated(selection.devices));
  const std::vector<std::string> impls = comma_separated(selection.impls);
  require_known_names(catalog, survey, {.impls = impls});
  for (const SuiteEntry& entry : selected.entries) {
    with_context(entry.origin, [&] { require_known_names(catalog, survey, entry); });
  }
  const auto matches = name_filter(selection.filter.value_or(""));

  std::vector<SelectedCase> cases;
  const Shard part = shard.value_or(Shard{});
  for (std::size_t i = part.index; i < selected.problems.size(); i += part.count) {
    const SelectedProblem& problem = selected.problems[i];
    for (const DeviceRecord& device : devices) {
      for (const Implementation& each : catalog.registry.implementations) {
        if (each.workload != problem.workload || each.backend != device.backend ||
            !allows(impls, each.name)) {
          continue;
        }
        const std::optional<bool> timed = timing_asked_for(selected, problem, each);
        const std::string name = fmt::format("{}/{}/{}", problem.name, each.backend, each.name);
        if (!timed || !matches(name)) continue;
        cases.push_back({{.name = name,
                          .workload = problem.workload,
                          .params = problem.params,
                          .backend = each.backend,
                          .impl = each.name,
                          .device = device.id,
                          .host = device.host},
                         *timed,
                         title_of(selected, problem)});
        require_within_case_limit(cases.size());
      }
    }
  }
  if (cases.empty()) {
    fail_as_empty(survey, selection, devices, selected.problems.size(), shard);
  }
  return cases;
}

std::vector<Unavailable> missed_by(const Catalog& catalog, const Survey& survey,
                                   const SelectedProblems& selected, const Selection& selection) {
  std::vector<std::string> backends;
  for (const std::string& id : comma_separated(selection.devices)) {
    backends.push_back(id.substr(0, id.find(':')));
  }
  const std::vector<std::string> impls = comma_separated(selection.impls);
  std::vector<Unavailable> missed = survey.unavailable;
  std::erase_if(missed, [&](const Unavailable& missing) {
    const std::vector<std::string> parts = split(missing.what, '/');
    const std::string& backend = parts.front();
    if (!allows(backends, backend) && !(contains(backends, "gpu") && backend != "cpu")) return true;
    std::vector<std::string> workloads;
    if (catalog.workloads_of_absent_part.contains(missing.what)) {
      // A backend with no device has its own entry, which says enough.
      if (std::ranges::count(survey.devices, backend, &DeviceRecord::backend) == 0) return true;
      workloads = catalog.workloads_of_absent_part.at(missing.what);
    }
    return std::ranges::none_of(selected.entries, [&](const SuiteEntry& entry) {
      return allows(entry.backends, backend) &&
             (workloads.empty() ||
              (contains(workloads, entry.workload) && allows(impls, parts.back()) &&
               allows(entry.impls, parts.back())));
    });
  });
  return missed;
}

std::string selection_hash(const SelectedProblems& selected, const Selection& selection) {
  std::string text = fmt::format("{};{}", fmt::join(comma_separated(selection.impls), ","),
                                 selection.filter.value_or(""));
  for (const SelectedProblem& problem : selected.problems) {
    text += ";" + problem.name;
    for (const std::size_t index : problem.entries) {
      const SuiteEntry& entry = selected.entries[index];
      text += fmt::format("|{}|{}|{}", fmt::join(entry.backends, ","), fmt::join(entry.impls, ","),
                          entry.timed);
    }
  }
  return short_hash(text);
}

}  // namespace gpugauge
