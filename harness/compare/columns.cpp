#include "compare/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// Its GPUs or, where it has none, its other devices.
std::set<std::string> models_in(const Report& report) {
  std::set<std::string> gpus;
  std::set<std::string> others;
  for (const DeviceRecord& device : report.devices) {
    (device.type == DeviceType::gpu ? gpus : others).insert(device.name);
  }
  return gpus.empty() ? others : gpus;
}

bool are_of_one_card(const Report& a, const Report& b) {
  for (const DeviceRecord& device : a.devices) {
    const auto twin = std::ranges::find(b.devices, device.id, &DeviceRecord::id);
    if (twin != b.devices.end() && twin->name != device.name) return false;
  }
  return a.origin == Origin::gpugauge && b.origin == Origin::gpugauge &&
         a.settings.cache == b.settings.cache && a.settings.in_process == b.settings.in_process &&
         !a.devices.empty() && models_in(a) == models_in(b);
}

bool mostly_differ(const std::set<std::string>& a, const std::set<std::string>& b) {
  const auto shared = std::ranges::count_if(a, [&](const auto& it) { return b.contains(it); });
  return 2 * static_cast<std::size_t>(shared) < std::min(a.size(), b.size());
}

void absorb(Report& whole, Report part) {
  whole.complete = whole.complete && part.complete;
  whole.settings.timing = whole.settings.timing || part.settings.timing;
  whole.settings.energy = whole.settings.energy || part.settings.energy;
  whole.settings.pairing.clear();
  for (DeviceRecord& device : part.devices) {
    const auto known = std::ranges::find_if(whole.devices, [&](const DeviceRecord& it) {
      return it.id == device.id && it.host == device.host;
    });
    if (known == whole.devices.end()) {
      whole.devices.push_back(std::move(device));
    } else if (!known->ceilings.copy_bytes_per_s ||
               (device.ceilings.f64_flops_per_s && !known->ceilings.f64_flops_per_s)) {
      *known = std::move(device);
    }
  }
  for (Unavailable& entry : part.unavailable) {
    if (std::ranges::count(whole.unavailable, entry.what, &Unavailable::what) == 0) {
      whole.unavailable.push_back(std::move(entry));
    }
  }
  // A failure is kept whatever the first report says, since it must not be hidden.
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Result& result : whole.results) {
    places.emplace(std::pair(result.name, result.device), &result - whole.results.data());
  }
  for (Result& result : part.results) {
    const auto place = places.find({result.name, result.device});
    if (place == places.end()) {
      whole.results.push_back(std::move(result));
    } else if (Result& first = whole.results[place->second];
               is_failure(result.status) || (!is_failure(first.status) && !first.time)) {
      first = std::move(result);
    }
  }
}

std::string file_title(const Report& report) {
  std::string title = std::filesystem::path(report.source).filename().string();
  if (const std::size_t at = title.find(".json"); at != std::string::npos) title.erase(at, 5);
  return title;
}

std::string full_name(const Report& report, const std::vector<Report>& reports) {
  std::size_t twins = 0;
  std::size_t place = 0;
  std::set<std::string> files;
  for (const Report& other : reports) {
    if (other.label != report.label) continue;
    ++twins;
    files.insert(file_title(other));
    if (&other == &report) place = twins;
  }
  if (twins == 1) return report.label;
  return files.size() == twins ? file_title(report) : fmt::format("{} #{}", report.label, place);
}

std::vector<std::string> words_in(std::string name) {
  std::ranges::replace(name, '@', ' ');
  return split(name, ' ');
}

}  // namespace

std::vector<std::vector<std::size_t>> plan_columns(const std::vector<Report>& reports) {
  std::vector<std::set<std::string>> problems(reports.size());
  std::vector<std::vector<std::size_t>> columns;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    for (const Result& result : reports[i].results) problems[i].insert(problem_of(result));
    const auto fits = [&](const std::vector<std::size_t>& column) {
      return std::ranges::all_of(column, [&](std::size_t member) {
        return are_of_one_card(reports[member], reports[i]) &&
               mostly_differ(problems[member], problems[i]);
      });
    };
    const auto column = std::ranges::find_if(columns, fits);
    (column != columns.end() ? *column : columns.emplace_back()).push_back(i);
  }
  return columns;
}

std::vector<Report> join_columns(std::vector<Report> reports) {
  std::vector<Report> joined;
  for (const std::vector<std::size_t>& column : plan_columns(reports)) {
    Report& whole = joined.emplace_back(std::move(reports[column.front()]));
    for (const std::size_t member : std::span(column).subspan(1)) {
      absorb(whole, std::move(reports[member]));
    }
    if (column.size() > 1) whole.source += fmt::format(" and {} more", column.size() - 1);
  }
  return joined;
}

std::vector<ColumnName> name_columns(const std::vector<Report>& reports) {
  constexpr std::size_t longest_brief_name = 14;
  std::vector<ColumnName> names;
  std::map<std::string, std::size_t> uses;
  bool is_any_long = false;
  for (const Report& report : reports) {
    const std::string name = full_name(report, reports);
    names.push_back({name, name});
    is_any_long = is_any_long || name.size() > longest_brief_name;
    for (const std::string& word : words_in(name)) ++uses[word];
  }
  if (!is_any_long || names.size() == 1) return names;
  for (ColumnName& name : names) {
    std::vector<std::string> telling = words_in(name.full);
    std::erase_if(telling, [&](const std::string& word) { return word.empty() || uses[word] > 1; });
    // A model's number says more than its maker's name, and "RTX 4090" more than "4090".
    const auto number = std::ranges::find_if(telling, [](const std::string& word) {
      return word.find_first_of("0123456789") != std::string::npos;
    });
    if (number == telling.end() || number->starts_with('#')) continue;
    const bool is_bare = std::isdigit(static_cast<unsigned char>(number->front())) != 0;
    name.brief = is_bare && number != telling.begin() ? number[-1] + " " + *number : *number;
  }
  return names;
}

}  // namespace gpugauge
