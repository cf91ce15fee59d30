#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "report/other_tools.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// What a row of `benchmarks` is about: a repetition of a case, or one of its aggregates.
struct RowName {
  std::string run;
  std::string aggregate;
};

RowName split_ending(const std::string& name) {
  for (const std::string aggregate : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (name.ends_with("_" + aggregate)) {
      return {name.substr(0, name.size() - aggregate.size() - 1), aggregate};
    }
  }
  return {name, ""};
}

RowName name_of_row(const JsonNode& row, const std::set<std::string>& names) {
  const std::string name = row.at("name").text();
  RowName guess = split_ending(name);
  if (const auto type = row.find("run_type")) {
    if (type->text() != "aggregate") return {name, ""};
    return {row.text_or("run_name", guess.run),
            row.text_or("aggregate_name", guess.aggregate.empty() ? "other" : guess.aggregate)};
  }
  // Before 2019 only the ending marks an aggregate. They come in sets, so a lone BM_mean is a case.
  const auto has = [&](const char* ending) { return names.contains(guess.run + ending); };
  if ((has("_mean") && has("_stddev")) || (has("_BigO") && has("_RMS"))) return guess;
  return {name, ""};
}

std::optional<double> seconds_of(const JsonNode& row) {
  const auto time = row.at("real_time").is_null() ? std::nullopt : row.find_number("real_time");
  if (!time) return std::nullopt;
  constexpr std::array per_second{1e9, 1e6, 1e3, 1.0};
  const auto unit = row.find("time_unit");
  return *time / per_second.at(unit ? unit->choice({"ns", "us", "ms", "s"}) : 0);
}

/// A number under the key is a user's counter of that name.
bool is_marked(const JsonNode& row, const char* key) {
  const auto mark = row.find(key);
  return mark && !mark->is_number() && mark->boolean();
}

constexpr std::string_view checked_on = "checked on ";

struct Benchmark {
  Result result{{}, Status::pass};
  std::vector<double> repetitions;
  std::map<std::string, std::optional<double>> aggregates;
  /// Set if gpugauge checked it.
  std::optional<DeviceRecord> device;

  void add_verdict(const JsonNode& row) {
    const auto label = row.find("label");
    if (!label || !label->is_text() || !label->text().starts_with(checked_on)) return;
    const std::vector<std::string> parts = split(label->text().substr(checked_on.size()), ';');
    if (parts.size() < 4) return;
    device = {.id = parts[0],
              .backend = parts[0].substr(0, parts[0].find(':')),
              .type = parts[1] == "gpu" ? DeviceType::gpu : DeviceType::cpu,
              .name = parts[2],
              .driver = parts[3]};
    for (const std::string& flag : std::span(parts).subspan(4)) {
      const Warning warning{flag.substr(flag.find(' ') + 1), "as its executable reported"};
      if (std::ranges::count(result.warnings, warning) == 0) result.warnings.push_back(warning);
    }
    const auto error = row.find_number("error");
    const auto limit = row.find_number("limit");
    if (error && limit && *error >= result.accuracy.value_or(Accuracy{}).error) {
      result.accuracy = {*limit > 0 ? "rel_l2" : "mismatches", *error, *limit};
      result.accuracy->outputs = {{"the output", *error, 0, *limit, /*is_limit_stated=*/true}};
    }
  }

  void add(const JsonNode& row, const std::string& aggregate) {
    if (aggregate != "stddev") add_verdict(row);
    if (is_marked(row, "error_occurred")) {
      result.message = row.text_or("error_message");
      const bool is_wrong = device && result.message.starts_with("wrong: ");
      result.status = is_wrong ? Status::wrong : Status::error;
    } else if (is_marked(row, "skipped")) {
      result.status = std::max(result.status, Status::skipped);
      result.message = row.text_or("skip_message", result.message);
    } else if (!aggregate.empty()) {
      aggregates[aggregate] = seconds_of(row);
    } else if (const auto time_s = seconds_of(row)) {
      repetitions.push_back(*time_s);
    }
  }

  std::optional<Timing> timing() {
    if (result.status != Status::pass) return std::nullopt;
    if (!repetitions.empty()) return Timing{.rounds = {repetitions}};
    std::vector<TimeFigure> figures;
    for (const char* centre : {"median", "mean"}) {
      const std::optional<double> time_s = aggregates[centre];
      if (!time_s) continue;
      std::optional<double> spread = aggregates["stddev"];
      if (spread) *spread /= *time_s;
      figures.push_back(time_figure(centre, *time_s, spread));
    }
    return timing_of_figures(std::move(figures));
  }
};

DeviceRecord host_from(const JsonNode& context) {
  DeviceRecord host{.id = "host", .type = DeviceType::cpu, .host = context.text_or("host_name")};
  if (const auto cpus = context.find_number("num_cpus")) host.name = fmt::format("{} CPUs", *cpus);
  for (const char* key : {"library_version", "library_build_type"}) {
    if (const auto value = context.find(key)) host.libraries[key] = value->text();
  }
  return host;
}

}  // namespace

std::optional<std::string> without_bare_words(std::string_view text) {
  std::string mended;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string && text[i] == '\\') ++i;
    if (in_string || (text[i] != 'N' && text[i] != 'I')) continue;
    const std::string_view word = text[i] == 'N' ? "NaN" : "Infinity";
    if (!text.substr(i).starts_with(word)) continue;
    const std::size_t begin = i > copied && text[i - 1] == '-' ? i - 1 : i;
    mended.append(text.substr(copied, begin - copied)).append("null");
    copied = i + word.size();
    i = copied - 1;
  }
  if (copied == 0) return std::nullopt;
  return mended.append(text.substr(copied));
}

TimeFigure time_figure(std::string name, double time_s, std::optional<double> spread) {
  // Where noise is unknown, small changes must stay unclear and a third more time must show.
  constexpr double unknown = 0.1;
  // A wider spread comes from outliers, which must not hide twice the time.
  constexpr double widest = 0.2;
  const bool is_known = spread && std::isfinite(*spread) && *spread >= 0;
  return {std::move(name), time_s, is_known ? std::min(*spread, widest) : unknown};
}

std::optional<Timing> timing_of_figures(std::vector<TimeFigure> figures) {
  std::erase_if(figures, [](const TimeFigure& figure) { return figure.time_s <= 0; });
  if (figures.empty()) return std::nullopt;
  const double time_s = figures.front().time_s;
  return Timing{.rounds = {{time_s}}, .figures = std::move(figures)};
}

std::string gbench_label(const DeviceRecord& device) {
  const auto one_field = [](std::string text) {
    std::ranges::replace(text, ';', ',');
    return text;
  };
  return fmt::format("{}{}; {}; {}; {}", checked_on, device.id, name_of(device.type),
                     one_field(device.name), one_field(device.driver));
}

Report report_from_gbench(const JsonNode& root) {
  Report report{.complete = true, .settings = {.rounds = 1}, .origin = Origin::google_benchmark};
  if (const auto context = root.find("context")) {
    if (context->count_or("json_schema_version", 1) > 1) {
      context->at("json_schema_version").fail_expecting("version 1 of Google Benchmark's JSON");
    }
    report.started = context->text_or("date");
    report.devices.push_back(host_from(*context));
  }

  const std::vector<JsonNode> rows = root.at("benchmarks").items();
  std::set<std::string> names;
  for (const JsonNode& row : rows) names.insert(row.at("name").text());

  // The indices tell apart a name that was registered twice, and undo random interleaving.
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::size_t>, Benchmark> cases;
  std::map<std::string, std::size_t> first_seen;
  const std::set<std::string> wanted{"", "mean", "median", "stddev"};
  for (const JsonNode& row : rows) {
    const RowName name = name_of_row(row, names);
    if (!wanted.contains(name.aggregate)) continue;
    Benchmark& found =
        cases[{row.count_or("family_index", 0), row.count_or("per_family_instance_index", 0),
               first_seen.emplace(name.run, first_seen.size()).first->second}];
    found.result.name = name.run;
    found.add(row, name.aggregate);
  }

  std::map<std::string, int> uses;
  for (auto& [key, found] : cases) {
    Result& result = found.result;
    result.workload = result.name.substr(0, result.name.find('/'));
    result.device = "host";
    result.time = found.timing();
    if (found.device) {
      report.origin = Origin::gpugauge;
      result.backend = found.device->backend;
      result.device = found.device->id;
      const std::string_view added = "/iterations:1/manual_time";
      if (const auto at = result.name.find(added); at != std::string::npos) {
        result.name.erase(at, added.size());
      }
      if (std::ranges::count(report.devices, result.device, &DeviceRecord::id) == 0) {
        report.devices.push_back(*found.device);
      }
    }
    if (const int use = ++uses[result.name]; use > 1) result.name += fmt::format(" #{}", use);
    report.results.push_back(std::move(result));
  }
  if (report.devices.empty()) report.devices.push_back({.id = "host", .type = DeviceType::cpu});
  return report;
}

}  // namespace gpugauge
