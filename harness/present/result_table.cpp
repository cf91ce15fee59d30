#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "present/explanation.hpp"
#include "present/readable.hpp"
#include "present/tables.hpp"
#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::optional<double> scaled(const std::optional<double>& value, double unit) {
  return value ? std::optional(*value / unit) : std::nullopt;
}

std::string run_title(const Report& report) {
  const Settings& settings = report.settings;
  std::string title = report.label.empty() ? "" : report.label + ": ";
  title += settings.timing ? fmt::format("{} cache, {}", name_of(settings.cache),
                                         counted(settings.rounds, "round"))
                           : "verified only, not timed";
  if (settings.in_process) title += " in one process";
  if (!settings.guard_zones) title += ", no guard zones";
  title += fmt::format(", seed {}", settings.seed);
  if (settings.shard) {
    title += fmt::format(", shard {}/{}", settings.shard->index, settings.shard->count);
  }
  return title;
}

std::string link_text(const Ceilings& ceilings) {
  if (!ceilings.upload_bytes_per_s) return "";
  return three_digits(scaled(ceilings.upload_bytes_per_s, 1e9)) + ", " +
         three_digits(scaled(ceilings.download_bytes_per_s, 1e9));
}

Table device_table(const Report& report) {
  const bool with_hosts = spans_hosts(report);
  Section section;
  for (const DeviceRecord& device : report.devices) {
    section.rows.push_back({{{with_hosts ? device.host : ""},
                             {device.id},
                             {device.name},
                             {three_digits(scaled(device.ceilings.copy_bytes_per_s, 1e9))},
                             {three_digits(scaled(device.ceilings.f32_flops_per_s, 1e12))},
                             {three_digits(scaled(device.ceilings.f64_flops_per_s, 1e12))},
                             {three_digits(scaled(device.ceilings.f16_flops_per_s, 1e12))},
                             {link_text(device.ceilings)},
                             {duration_text(device.ceilings.empty_kernel_s)}}});
  }
  return {{{"host"},
           {"device"},
           {"name"},
           {"copy GB/s", true},
           {"f32 TFLOP/s", true},
           {"f64", true},
           {"f16", true},
           {"up, down GB/s", true},
           {"launch", true}},
          {section}};
}

/// Half the range of the rounds' medians. One round has none.
std::string spread_text(const Timing& timing) {
  const auto summary = summarise(timing);
  if (!summary || timing.rounds.size() < 2 || summary->median_s <= 0) return "";
  return "±" + percent_text((summary->high_s - summary->low_s) / 2 / summary->median_s);
}

Text verdict_of(const Result& result) {
  if (is_failure(result.status)) return {std::string(name_of(result.status)), Tone::bad};
  return result.warnings.empty() ? Text{"pass", Tone::good} : Text{"pass, flagged", Tone::doubt};
}

/// What people who work on a kernel want to know. A run of built-in cases alone would drown in it.
std::string plan_note(const Report& report, const Result& result) {
  std::vector<std::string> parts;
  if (result.config && result.status == Status::pass) {
    const std::string config = config_text(*result.config);
    parts.push_back(config.empty() ? "the default plan" : config);
  }
  if (const std::size_t count = result.candidates.size(); count != 0 && !parts.empty()) {
    parts.back() += " is the best of " + counted(count, "candidate");
    const auto unusable = std::ranges::count(result.candidates, Status::error, &Candidate::status);
    if (unusable != 0) {
      parts.back() += fmt::format(", of which {} did not compile or launch", unusable);
    }
  }
  if (!result.plan.empty() && (result.config || !report.settings.plugins.empty())) {
    parts.push_back(result.plan);
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Each output's own error where there are several, and why a limit is not the usual one.
std::vector<std::string> output_notes(const Result& result) {
  if (!result.accuracy) return {};
  std::vector<std::string> errors;
  std::vector<std::string> notes;
  for (const OutputAccuracy& output : result.accuracy->outputs) {
    errors.push_back(output.name + " " +
                     (output.check.empty() ? error_text(output.error) : "by its check"));
    if (!output.note.empty() && output.limit != 0) {
      notes.push_back(output.name + ": " + output.note);
    }
  }
  if (errors.size() > 1) {
    notes.push_back(shortened(fmt::format("errors: {}", fmt::join(errors, ", "))));
  }
  return notes;
}

std::string soak_note(const Soak& soak) {
  // The first stretch may have begun on an idle card.
  const SoakPoint& first = soak.series.at(soak.series.size() > 2 ? 1 : 0);
  const SoakPoint& last = soak.series.back();
  std::string text =
      fmt::format("soak: {} in {:.0f} s over {} GB; {} → {} a call", counted(soak.calls, "call"),
                  soak.seconds, three_digits(static_cast<double>(soak.memory_bytes) / 1e9),
                  duration_text(first.time_s), duration_text(last.time_s));
  for (const auto& [field, unit] :
       {std::pair(&SoakPoint::power_w, "W"), std::pair(&SoakPoint::clock_mhz, "MHz"),
        std::pair(&SoakPoint::temperature_c, "°C")}) {
    if (last.*field) {
      text += fmt::format(", {:.0f} → {:.0f} {}", (first.*field).value_or(0),
                          (last.*field).value_or(0), unit);
    }
  }
  return text;
}

Row row_of(const Report& report, const Result& result, std::optional<double> fastest_s,
           bool with_hosts, bool with_loop) {
  const auto time_s = time_of(result);
  const Timing timing = result.time.value_or(Timing{});
  const auto ranked_s = ranked_time_of(result);
  const Tone rank = ranked_s && ranked_s == fastest_s ? Tone::strong : Tone::plain;
  Row row{{{with_hosts ? result.host : ""},
           {result.device},
           {result.impl, rank},
           {duration_text(time_s), rank},
           {spread_text(timing), Tone::faint},
           {ratio_text(scaled(ranked_s, fastest_s.value_or(1)))},
           {three_digits(scaled(bytes_per_s(result), 1e9))},
           {percent_text(ceiling_share(report, result))},
           {with_loop ? duration_text(loop_time_of(timing)) : ""},
           {duration_text(timing.end_to_end_s)},
           {duration_text(metric_named(result, "sustained_s"))},
           {three_digits(metric_named(result, "power_w"))},
           {energy_text(metric_named(result, "energy_j"))},
           {error_text(error_of(result))},
           verdict_of(result)}};
  if (is_failure(result.status)) {
    // A compiler's log keeps its lines.
    constexpr std::size_t most_lines = 16;
    std::istringstream lines(result.message);
    for (std::string line; row.notes.size() < most_lines && std::getline(lines, line);) {
      if (!line.empty()) row.notes.push_back({shortened(line), Tone::bad});
    }
  }
  if (const std::string plan = plan_note(report, result); !plan.empty()) {
    row.notes.push_back({shortened(plan), Tone::faint});
  }
  for (std::string& note : output_notes(result)) {
    row.notes.push_back({std::move(note), Tone::faint});
  }
  for (std::string& line : kernel_lines(result)) row.notes.push_back({std::move(line)});
  if (std::string bound = bound_text(report, result); !bound.empty()) {
    row.notes.push_back({std::move(bound), result.kernels.empty() ? Tone::faint : Tone::plain});
  }
  if (result.soak && !result.soak->series.empty()) row.notes.push_back({soak_note(*result.soak)});
  if (timing.host_timed) {
    row.notes.push_back({"timed on the host's clock, between two waits", Tone::faint});
  }
  for (const Warning& warning : result.warnings) {
    row.notes.push_back({warning.kind + ": " + warning.message, Tone::doubt});
  }
  return row;
}

Table problem_table(const Report& report) {
  Table table{{{"host"},
               {"device"},
               {"impl"},
               {"time", true},
               {"spread", true},
               {"ratio", true},
               {"GB/s", true},
               {"ceiling", true},
               {"loop", true},
               {"end to end", true},
               {"sustained", true},
               {"watts", true},
               {"energy", true},
               {"error", true},
               {"verdict"}}};
  const bool with_hosts = spans_hosts(report);
  for (const ProblemResults& problem : by_problem(report)) {
    const std::string& title = problem.results.front()->title;
    Section& section = table.sections.emplace_back(
        Section{.title = title.empty() ? problem.problem : title + ": " + problem.problem});
    const auto fastest_s = ranked_time_of(*problem.results.front());
    const bool with_loop =
        std::ranges::any_of(problem.results, [](const Result* it) { return is_host_bound(*it); });
    for (const Result* result : problem.results) {
      if (result->status == Status::pass || is_failure(result->status)) {
        section.rows.push_back(row_of(report, *result, fastest_s, with_hosts, with_loop));
      } else {
        section.notes.push_back({fmt::format("{} {} {}: {}", result->device, result->impl,
                                             name_of(result->status), shortened(result->message)),
                                 result->status == Status::skipped ? Tone::doubt : Tone::faint});
      }
    }
  }
  return table;
}

/// A case that passed has a message where it lacks a figure that was asked for.
std::vector<Text> missing_figures(const Report& report) {
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (const Result& result : report.results) {
    if (result.status == Status::pass && !result.message.empty()) {
      ++counts[{result.device, result.message}];
    }
  }
  std::vector<Text> lines;
  lines.reserve(counts.size());
  for (const auto& [key, count] : counts) {
    lines.push_back(
        {fmt::format("{} on {}: {}", counted(count, "case"), key.first, shortened(key.second))});
  }
  return lines;
}

Text closing_count(const Report& report) {
  std::map<Status, std::size_t> counts{{Status::pass, 0}};
  std::size_t flagged = 0;
  for (const Result& result : report.results) {
    ++counts[result.status];
    flagged += result.warnings.empty() ? 0 : 1;
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  std::string text =
      fmt::format("{}: {}.", counted(report.results.size(), "case"), fmt::join(parts, ", "));
  if (flagged != 0) text += fmt::format(" {} flagged.", counted(flagged, "time"));
  if (!report.complete) text += " The report is incomplete.";
  if (is_failure(counts.rbegin()->first) || counts[Status::pass] == 0) return {text, Tone::bad};
  return {text, flagged == 0 && report.complete ? Tone::good : Tone::doubt};
}

}  // namespace

void write_results(Document& document, const Report& report) {
  document.heading(run_title(report));
  if (!report.devices.empty()) document.table(device_table(report));
  document.table(problem_table(report));

  std::vector<Text> doubts;
  for (const DeviceRecord& device : report.devices) {
    for (const Warning& warning : device.warnings) {
      doubts.push_back(
          {fmt::format("{}: {}: {}", device.id, warning.kind, warning.message), Tone::doubt});
    }
  }
  document.list("Devices in doubt", doubts);
  document.list("Not measured", missing_figures(report));
  std::set<std::string> on_one_input;
  for (const Result& result : report.results) {
    if (result.second_input == false) on_one_input.insert(result.workload);
  }
  if (!on_one_input.empty()) {
    document.paragraph(
        {fmt::format("Problems of {} had no second input, so a stored answer would pass there.",
                     fmt::join(on_one_input, ", ")),
         Tone::faint});
  }

  std::vector<Text> unavailable;
  for (const Unavailable& entry : report.unavailable) {
    unavailable.push_back({entry.what + ": " + entry.why});
  }
  document.list("Not available", unavailable);

  // A failure must not scroll out of sight.
  std::vector<Text> failed;
  for (const Result& result : report.results) {
    if (!is_failure(result.status)) continue;
    failed.push_back(
        {fmt::format("{}: {} on {}", name_of(result.status), result.name, result.device),
         Tone::bad});
  }
  document.list("Failed", failed);
  document.paragraph(closing_count(report));
}

}  // namespace gpugauge
