#include "present/findings_json.hpp"

#include "present/answer.hpp"
#include "report/figures.hpp"
#include "report/json_output.hpp"

namespace gpugauge {
namespace {

/// A member of something that may not be there.
template <class Pointer, class T, class Member>
Json member_or_null(const Pointer& owner, Member T::*member) {
  return owner ? Json((*owner).*member) : Json();
}

Json row_json(const ComparedCase& row, Metric metric) {
  const bool in_joules = metric == Metric::energy;
  const auto error = [](const Result* result) {
    return number_or_null(result != nullptr ? error_of(*result) : std::nullopt);
  };
  Json json = {{"case", row.name},
               {"verdict", name_of(row.verdict)},
               {in_joules ? "base_j" : "base_s", number_or_null(row.base_s)},
               {in_joules ? "new_j" : "new_s", number_or_null(row.next_s)},
               {"ratio", member_or_null(row.interval, &Interval::ratio)},
               {"low", member_or_null(row.interval, &Interval::low)},
               {"high", member_or_null(row.interval, &Interval::high)},
               {"base_error", error(row.base)},
               {"new_error", error(row.next)},
               {"base_device", member_or_null(row.base, &Result::device)},
               {"new_device", member_or_null(row.next, &Result::device)},
               {"base_impl", member_or_null(row.base, &Result::impl)},
               {"new_impl", member_or_null(row.next, &Result::impl)},
               {"weak", row.interval && row.interval->weak}};
  if (!row.reason.empty()) json["reason"] = row.reason;
  return json;
}

Json json_of(const Difference& difference) {
  return {{"what", difference.what}, {"base", difference.base}, {"new", difference.next}};
}

Json json_of(const GeometricMean& mean) {
  return {{"workload", mean.workload}, {"cases", mean.cases}, {"geomean_ratio", mean.ratio}};
}

Json json_of(const FleetGroup& group) {
  return {{"model", group.model},
          {"backend", group.backend},
          {"devices", group.devices},
          {"shared_cases", group.shared_cases}};
}

Json json_of(const Evidence& evidence) {
  return {{"case", evidence.name},
          {"status", name_of(evidence.status)},
          {"message", evidence.message},
          {"time_s", number_or_null(evidence.time_s)},
          {"group_s", number_or_null(evidence.group_s)},
          {"ratio", number_or_null(evidence.ratio())}};
}

constexpr auto as_json = [](const auto& item) { return json_of(item); };

Json outlier_json(const FleetDevice& device) {
  return {{"host", device.host},
          {"device", device.id},
          {"pci_bus_id", device.pci_bus_id},
          {"uuid", device.uuid},
          {"model", device.model},
          {"report", device.source},
          {"verdict", device.verdict()},
          {"ratio", number_or_null(device.ratio)},
          {"possible_causes", device.causes},
          {"cases", json_list(device.evidence, as_json)}};
}

}  // namespace

Json comparison_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const ComparedCase& row : comparison.rows) {
    if (comparison.lists(row)) rows.push_back(row_json(row, comparison.options.metric));
  }
  return {{"label", comparison.next->label},
          {"verified", comparison.verified()},
          {"matched", comparison.matched()},
          {"geomean_ratio", member_or_null(comparison.overall, &GeometricMean::ratio)},
          {"workloads", json_list(comparison.workloads, as_json)},
          {"differences", json_list(comparison.differences, as_json)},
          {"notes", caveats(comparison)},
          {"rows", std::move(rows)}};
}

std::string diff_json(const std::vector<Comparison>& comparisons, const Standings& standings) {
  const Comparison& first = comparisons.front();
  const Json json = {
      {"format", "gpugauge-diff"},        {"version", 1},
      {"base", first.base->label},        {"threshold", first.options.threshold},
      {"confidence", confidence},         {"metric", name_of(first.options.metric)},
      {"answer", answer_json(standings)}, {"comparisons", json_list(comparisons, comparison_json)}};
  return json_text(json, 2) + "\n";
}

std::string outliers_json(const FleetVerdict& fleet) {
  const Json json = {{"format", "gpugauge-outliers"},
                     {"version", 1},
                     {"groups", json_list(fleet.groups, as_json)},
                     {"notes", fleet.notes},
                     {"outliers", json_list(fleet.outliers, outlier_json)}};
  return json_text(json, 2) + "\n";
}

}  // namespace gpugauge
