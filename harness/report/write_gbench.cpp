#include <map>

#include "report/figures.hpp"
#include "report/json_output.hpp"
#include "report/other_tools.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

Json row_of(const std::string& name, std::size_t family, std::size_t repetitions) {
  return {{"name", name},     {"family_index", family},  {"per_family_instance_index", 0},
          {"run_name", name}, {"run_type", "iteration"}, {"repetitions", repetitions},
          {"threads", 1}};
}

/// compare.py needs both clocks, and there is only the device's.
void set_time(Json& row, double time_s, std::size_t iterations) {
  row["iterations"] = iterations;
  row["real_time"] = time_s * 1e9;
  row["cpu_time"] = time_s * 1e9;
  row["time_unit"] = "ns";
}

std::vector<std::pair<std::string, double>> aggregates_of(const std::vector<double>& times_s) {
  if (times_s.size() < 2) return {};
  return {{"mean", mean(times_s)},
          {"median", median(times_s)},
          {"stddev", standard_deviation(times_s)}};
}

void add_timed(Json& rows, const Result& result, const std::string& name, std::size_t family) {
  const std::vector<double> times_s = round_medians(*result.time);
  std::size_t index = 0;
  for (const std::vector<double>& samples : result.time->rounds) {
    if (samples.empty()) continue;
    Json row = row_of(name, family, times_s.size());
    row["repetition_index"] = index;
    const double time_s = times_s.at(index++);
    set_time(row, time_s, samples.size());
    if (result.work) row["bytes_per_second"] = static_cast<double>(result.work->bytes) / time_s;
    rows.push_back(std::move(row));
  }
  for (const auto& [aggregate, time_s] : aggregates_of(times_s)) {
    Json row = row_of(name, family, times_s.size());
    row["name"] = std::string(name).append("_").append(aggregate);
    row["run_type"] = "aggregate";
    row["aggregate_name"] = aggregate;
    row["aggregate_unit"] = "time";
    set_time(row, time_s, times_s.size());
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::string gbench_json(const Report& report) {
  std::map<std::string, int> uses;
  for (const Result& result : report.results) ++uses[result.name];

  Json rows = Json::array();
  std::size_t family = 0;
  for (const Result& result : report.results) {
    // Google Benchmark has no devices, and would pool the times of two.
    const std::string name = result.name + (uses[result.name] > 1 ? "@" + result.device : "");
    if (time_of(result)) {
      add_timed(rows, result, name, family++);
    } else if (is_failure(result.status)) {
      Json row = row_of(name, family++, 1);
      row["repetition_index"] = 0;
      row["error_occurred"] = true;
      row["error_message"] = std::string(name_of(result.status)) + ": " + result.message;
      rows.push_back(std::move(row));
    }
  }
  const Json context = {{"date", report.started},
                        {"host_name", report.devices.empty() ? "" : report.devices.front().host},
                        {"executable", "gpugauge"},
                        {"library_build_type", "release"},
                        {"json_schema_version", 1},
                        {"label", report.label},
                        {"cache", name_of(report.settings.cache)}};
  return json_text({{"context", context}, {"benchmarks", std::move(rows)}}, 2) + "\n";
}

}  // namespace gpugauge
