#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "report/other_tools.hpp"

namespace gpugauge {
namespace {

std::string device_id(const JsonNode& number) { return fmt::format("cuda:{}", number.count()); }

/// NVBench writes its numbers as text, so that 64-bit integers survive JavaScript.
std::optional<double> finite_number(const JsonNode& value) {
  if (value.is_null()) return std::nullopt;
  if (!value.is_text()) return value.number();
  const std::string& text = value.text();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) value.fail_expecting("a number");
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<double> summary_value(const JsonNode& state, const std::string& tag) {
  for (const JsonNode& summary : state.items_of("summaries")) {
    if (summary.at("tag").text() != tag) continue;
    for (const JsonNode& datum : summary.items_of("data")) {
      if (datum.at("name").text() == "value") return finite_number(datum.at("value"));
    }
  }
  return std::nullopt;
}

/// The standard deviation that the quartiles imply, over the median.
std::optional<double> quartile_spread(const JsonNode& state, const std::string& clock,
                                      double median_s) {
  constexpr double deviations_between_quartiles = 1.349;
  const auto low_s = summary_value(state, clock + "/q1");
  const auto high_s = summary_value(state, clock + "/q3");
  auto range = summary_value(state, clock + "/iqr/relative");
  if (!range) range = summary_value(state, clock + "/ir/relative");
  if (!range && low_s && high_s) range = (*high_s - *low_s) / median_s;
  return range ? std::optional(*range / deviations_between_quartiles) : std::nullopt;
}

std::optional<Timing> state_timing(const JsonNode& state) {
  std::vector<TimeFigure> figures;
  for (const std::string kind : {"cold", "batch", "cpu_only"}) {
    const std::string clock = "nv/" + kind + (kind == "cpu_only" ? "/time/cpu" : "/time/gpu");
    const auto spread = summary_value(state, clock + "/stdev/relative");
    if (const auto median_s = summary_value(state, clock + "/median")) {
      const auto robust = quartile_spread(state, clock, *median_s);
      figures.push_back(time_figure(kind + " median", *median_s, robust ? robust : spread));
    }
    if (const auto mean_s = summary_value(state, clock + "/mean")) {
      figures.push_back(time_figure(kind + " mean", *mean_s, spread));
    }
  }
  return timing_of_figures(std::move(figures));
}

/// A state is named "Device=0 Size=2^6". A case name holds no device.
std::string case_name(const std::string& benchmark, std::string_view axes) {
  if (axes.starts_with("Device=")) {
    axes.remove_prefix(std::min(axes.find(' '), axes.size() - 1) + 1);
  }
  return axes.empty() ? benchmark : fmt::format("{}/{}", benchmark, axes);
}

Result state_result(const std::string& benchmark, const JsonNode& state) {
  const auto device = state.find("device");
  Result result{{.name = case_name(benchmark, state.at("name").text()),
                 .workload = benchmark,
                 .backend = device ? "cuda" : "cpu",
                 .device = device ? device_id(*device) : "cpu"},
                Status::pass};
  if (state.boolean_or("is_skipped", false)) {
    result.message = state.text_or("skip_reason");
    // NVBench records an exception as a skip with this reason.
    result.status =
        result.message.starts_with("Unexpected error") ? Status::error : Status::skipped;
  } else {
    result.time = state_timing(state);
  }
  return result;
}

}  // namespace

Report report_from_nvbench(const JsonNode& root) {
  const JsonNode versions = root.at("meta").at("version");
  const JsonNode major = versions.at("json").at("major");
  if (major.count() != 1) major.fail_expecting("version 1 of NVBench's JSON");

  Report report{.complete = true, .settings = {.rounds = 1}, .origin = Origin::nvbench};
  if (const auto nvbench = versions.find("nvbench")) {
    report.tool = {.version = nvbench->text_or("string"), .commit = nvbench->text_or("git_sha")};
  }
  for (const JsonNode& device : root.items_of("devices")) {
    report.devices.push_back({.id = device_id(device.at("id")),
                              .backend = "cuda",
                              .name = device.text_or("name"),
                              .memory_bytes = device.count_or("global_memory_size", 0)});
  }
  for (const JsonNode& benchmark : root.at("benchmarks").items()) {
    for (const JsonNode& state : benchmark.items_of("states")) {
      report.results.push_back(state_result(benchmark.at("name").text(), state));
    }
  }
  return report;
}

}  // namespace gpugauge
