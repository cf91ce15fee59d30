#include "present/csv.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::string field(std::string_view raw) {
  std::string text = printable(raw);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string field(const std::optional<double>& number) {
  return number && std::isfinite(*number) ? fmt::format("{}", *number) : "";
}

/// A member of something that may not be there.
template <class Pointer, class T, class Member>
std::string field_of(const Pointer& owner, Member T::*member) {
  return owner ? field((*owner).*member) : "";
}

std::string line(const std::vector<std::string>& fields) {
  return fmt::format("{}\n", fmt::join(fields, ","));
}

std::string warning_kinds(const Result& result) {
  std::string kinds;
  for (const Warning& warning : result.warnings) kinds += (kinds.empty() ? "" : " ") + warning.kind;
  return kinds;
}

}  // namespace

std::string report_csv(const Report& report) {
  std::string csv =
      "label,case,workload,backend,impl,device,host,status,median_s,low_s,high_s,setup_s,upload_s,"
      "download_s,end_to_end_s,bytes,flops,bytes_per_s,ceiling_share,metric,error,limit,warnings,"
      "message";
  csv += report.settings.energy ? ",energy_j,power_w,sustained_s\n" : "\n";
  for (const Result& result : report.results) {
    const auto& time = result.time;
    const auto summary = time ? summarise(*time) : std::nullopt;
    csv += line({field(report.label),
                 field(result.name),
                 field(result.workload),
                 field(result.backend),
                 field(result.impl),
                 field(result.device),
                 field(result.host),
                 field(name_of(result.status)),
                 field_of(summary, &TimeSummary::median_s),
                 field_of(summary, &TimeSummary::low_s),
                 field_of(summary, &TimeSummary::high_s),
                 field_of(time, &Timing::setup_s),
                 field_of(time, &Timing::upload_s),
                 field_of(time, &Timing::download_s),
                 field_of(time, &Timing::end_to_end_s),
                 field_of(result.work, &Work::bytes),
                 field_of(result.work, &Work::flops),
                 field(bytes_per_s(result)),
                 field(ceiling_share(report, result)),
                 field_of(result.accuracy, &Accuracy::metric),
                 field(error_of(result)),
                 field_of(result.accuracy, &Accuracy::limit),
                 field(warning_kinds(result)),
                 field(result.message)});
    if (!report.settings.energy) continue;
    csv.back() = ',';
    csv += line({field(metric_named(result, "energy_j")), field(metric_named(result, "power_w")),
                 field(metric_named(result, "sustained_s"))});
  }
  return csv;
}

std::string diff_csv(const std::vector<Comparison>& comparisons) {
  std::string csv = fmt::format(
      "base,label,case,verdict,base_{0},new_{0},ratio,low,high,base_error,new_error,base_device,"
      "new_device,base_impl,new_impl,weak,verified,reason\n",
      comparisons.front().options.metric == Metric::energy ? "j" : "s");
  const auto error = [](const Result* result) {
    return result != nullptr ? field(error_of(*result)) : "";
  };
  for (const Comparison& comparison : comparisons) {
    for (const ComparedCase& row : comparison.rows) {
      if (!comparison.lists(row)) continue;
      csv += line({field(comparison.base->label), field(comparison.next->label), field(row.name),
                   field(name_of(row.verdict)), field(row.base_s), field(row.next_s),
                   field_of(row.interval, &Interval::ratio), field_of(row.interval, &Interval::low),
                   field_of(row.interval, &Interval::high), error(row.base), error(row.next),
                   field_of(row.base, &Result::device), field_of(row.next, &Result::device),
                   field_of(row.base, &Result::impl), field_of(row.next, &Result::impl),
                   fmt::to_string(row.interval && row.interval->weak),
                   fmt::to_string(comparison.verified()), field(row.reason)});
    }
  }
  return csv;
}

std::string outliers_csv(const FleetVerdict& fleet) {
  std::string csv =
      "host,device,model,report,verdict,case,status,time_s,group_s,ratio,message,pci_bus_id,uuid\n";
  for (const FleetDevice& device : fleet.outliers) {
    for (const Evidence& evidence : device.evidence) {
      csv += line({field(device.host), field(device.id), field(device.model), field(device.source),
                   device.verdict(), field(evidence.name), field(name_of(evidence.status)),
                   field(evidence.time_s), field(evidence.group_s), field(evidence.ratio()),
                   field(evidence.message), field(device.pci_bus_id), field(device.uuid)});
    }
  }
  return csv;
}

}  // namespace gpugauge
