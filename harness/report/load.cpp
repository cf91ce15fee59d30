#include "report/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "report/other_tools.hpp"
#include "report/report_json.hpp"
#include "support/files.hpp"
#include "support/filter.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

/// A file's own name may hold an @.
std::string file_of(const std::string& argument) {
  std::error_code ignored;
  const std::string before_device = argument.substr(0, argument.rfind('@'));
  const bool names_device = !fs::exists(argument, ignored) && fs::exists(before_device, ignored) &&
                            !fs::is_directory(before_device, ignored);
  return names_device ? before_device : argument;
}

Report read_any_report(const std::string& file) {
  const std::string text = read_file(file, json_limit_bytes);
  const auto mended = without_bare_words(text);
  const JsonDocument document(mended ? *mended : text, file);
  const JsonNode root = document.root();
  if (root.is_object() && root.find("format")) {
    // Our own reports are strict JSON, so a bare word in one gets its error after all.
    return mended ? report_from(JsonDocument(text, file).root()) : report_from(root);
  }
  if (root.is_object() && root.find("benchmarks")) {
    if (root.find("meta")) return report_from_nvbench(root);
    // pytest-benchmark and early NVBench have such a list too, but no "context", and other rows.
    const std::vector<JsonNode> rows = root.at("benchmarks").items();
    if (root.find("context") || (!rows.empty() && rows.front().find("real_time"))) {
      return report_from_gbench(root);
    }
  }
  root.fail(
      "this is not a gpugauge report, nor Google Benchmark's JSON, nor NVBench's JSON of version "
      "1, which has a \"meta\" key");
}

void narrow(Report& report, const std::string& file, const std::string& wanted) {
  std::vector<std::string> known;
  for (const DeviceRecord& device : report.devices) known.push_back(device.id);
  std::erase_if(report.devices, [&](const DeviceRecord& device) {
    return device.id != wanted && device.backend != wanted;
  });
  if (report.devices.empty() || wanted.empty()) {
    throw BadInput(fmt::format("{}: {}", file, unknown_name("device", wanted, known)));
  }
  std::erase_if(report.results, [&](const Result& result) {
    return result.device != wanted && result.backend != wanted;
  });
  report.label += "@" + wanted;
}

Report as_named(Report report, const std::string& file, const std::string& argument) {
  report.source = argument;
  if (report.label.empty()) report.label = fs::path(file).filename().string();
  if (file != argument) narrow(report, file, argument.substr(file.size() + 1));
  return report;
}

}  // namespace

Report load_report(const std::string& argument) {
  const std::string file = file_of(argument);
  return as_named(read_report(file), file, argument);
}

Report load_any_report(const std::string& argument) {
  const std::string file = file_of(argument);
  return as_named(read_any_report(file), file, argument);
}

Report filtered(Report report, const std::optional<std::string>& filter) {
  if (!filter || report.results.empty()) return report;
  const NameFilter matches = name_filter(*filter);
  const std::string example = report.results.front().name;
  std::erase_if(report.results, [&](const Result& result) { return !matches(result.name); });
  if (report.results.empty()) {
    throw BadInput(fmt::format("no case of {} matches --filter {}; a name looks like {}",
                               report.source, *filter, example));
  }
  return report;
}

std::vector<Report> all_filtered(std::vector<Report> reports,
                                 const std::optional<std::string>& filter) {
  if (!filter) return reports;
  const NameFilter matches = name_filter(*filter);
  const auto has_match = [&](const Report& report) {
    return std::ranges::any_of(report.results, matches, &Result::name);
  };
  if (std::ranges::any_of(reports, has_match)) std::erase_if(reports, std::not_fn(has_match));
  for (Report& report : reports) report = filtered(std::move(report), filter);
  return reports;
}

void require_other_file(const std::string& output, const std::string& argument) {
  std::error_code ignored;
  if (fs::equivalent(output, file_of(argument), ignored)) {
    throw BadInput(fmt::format("cannot write {}: it is one of the reports being read", output));
  }
}

std::vector<Report> load_reports_for(const std::string& output,
                                     const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) require_other_file(output, argument);
  require_writable(output);
  std::vector<Report> reports;
  reports.reserve(arguments.size());
  for (const std::string& argument : arguments) reports.push_back(load_report(argument));
  return reports;
}

}  // namespace gpugauge
