#include <algorithm>
#include <limits>

#include "report/json_input.hpp"
#include "report/report_json.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The enumerator that `name_of` calls by the node's text.
template <class Enum>
Enum enumerator(const JsonNode& node, Enum last) {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    names.emplace_back(name_of(static_cast<Enum>(i)));
  }
  return static_cast<Enum>(node.choice(names));
}

std::map<std::string, std::string> texts_of(const JsonNode& node, std::string_view key) {
  std::map<std::string, std::string> texts;
  if (const auto object = node.find(key)) {
    for (const auto& [name, value] : object->members()) texts[name] = value.text();
  }
  return texts;
}

Value value_from(const JsonNode& node) {
  if (node.is_integer()) return node.integer();
  if (node.is_number()) return node.number();
  if (node.is_null()) return not_a_number;
  if (!node.is_text()) node.fail_expecting("a number or text");
  return node.text();
}

/// A report writes a number that is not finite as null.
std::vector<double> numbers_of(const JsonNode& node, std::string_view key) {
  std::vector<double> numbers;
  for (const JsonNode& item : node.items_of(key)) {
    numbers.push_back(item.is_null() ? not_a_number : item.number());
  }
  return numbers;
}

OutputAccuracy output_from(const JsonNode& node) {
  return {.name = node.at("name").text(),
          .error = node.find_number("error").value_or(not_a_number),
          .limit_used = node.find_number("limit_used").value_or(not_a_number),
          .limit = node.find_number("limit").value_or(not_a_number),
          .is_limit_stated = node.boolean_or("limit_stated", false),
          .atol = node.find_number("atol").value_or(0),
          .check = node.text_or("check"),
          .note = node.text_or("note"),
          .sample = numbers_of(node, "sample"),
          .sample_noise = numbers_of(node, "sample_noise")};
}

Timing timing_from(const JsonNode& node) {
  // These follow from the rounds, and are read for their type alone.
  for (const char* derived : {"median_s", "low_s", "high_s", "loop_s"}) {
    (void)node.find_number(derived);
  }
  Timing timing{.setup_s = node.find_number("setup_s"),
                .upload_s = node.find_number("upload_s"),
                .download_s = node.find_number("download_s"),
                .end_to_end_s = node.find_number("end_to_end_s"),
                .plan_s = node.find_number("plan_s"),
                .host_timed = node.boolean_or("host_timed", false)};
  for (const JsonNode& round : node.items_of("end_to_end_rounds_s")) {
    if (!round.is_null()) timing.end_to_end_rounds_s.push_back(round.number());
  }
  timing.enqueue_s = node.find_number("enqueue_s");
  for (const JsonNode& round : node.items_of("loop_rounds_s")) {
    if (!round.is_null()) timing.loop_rounds_s.push_back(round.number());
  }
  if (const auto loop_s = node.find_number("loop_s"); loop_s && timing.loop_rounds_s.empty()) {
    timing.loop_rounds_s = {*loop_s};
  }
  for (const JsonNode& round : node.at("rounds").items()) {
    const std::vector<JsonNode> items = round.items();
    std::vector<double>& samples = timing.rounds.emplace_back();
    samples.reserve(items.size());
    for (const JsonNode& sample : items) {
      if (!sample.is_null()) samples.push_back(sample.number());
    }
  }
  return timing;
}

void read_setting(const JsonNode& node, bool& value) { value = node.boolean(); }
void read_setting(const JsonNode& node, std::uint64_t& value) { value = node.count(); }
void read_setting(const JsonNode& node, std::string& value) { value = node.text(); }
void read_setting(const JsonNode& node, std::optional<double>& value) { value = node.number(); }
void read_setting(const JsonNode& node, Cache& value) { value = enumerator(node, Cache::warm); }
void read_setting(const JsonNode& node, std::optional<Shard>& value) {
  value = {.index = node.at("index").count(), .count = node.at("count").count()};
  if (value->index >= value->count) node.fail("the index must be below the count");
}

void read_setting(const JsonNode& node, std::vector<PluginFile>& files) {
  for (const JsonNode& file : node.items()) {
    files.push_back({file.at("name").text(), file.at("sha256").text()});
  }
}

std::optional<CardState> state_of(const JsonNode& device) {
  const auto node = device.find("state");
  if (!node) return std::nullopt;
  CardState state;
  for (const auto& [name, value] : node->members()) {
    if (value.is_number()) state.readings[name] = value.number();
  }
  for (const JsonNode& reason : node->items_of("throttle_reasons")) {
    state.throttle_reasons.push_back(reason.text());
  }
  return state;
}

/// A report that does not name it still shows it.
Clock clock_of(const JsonNode& time, const Result& result) {
  if (const auto named = time.find("clock")) return enumerator(*named, Clock::host);
  const bool stands_in = std::ranges::any_of(result.warnings, [](const Warning& warning) {
    return warning.message.ends_with("are the host's, and include launching");
  });
  return stands_in || result.backend == "cpu" || time.boolean_or("host_timed", false)
             ? Clock::host
             : Clock::device;
}

Soak soak_from(const JsonNode& node) {
  Soak soak{node.at("seconds").number(), node.at("calls").count(),
            node.count_or("memory_bytes", 0)};
  for (const JsonNode& point : node.items_of("series")) {
    soak.series.push_back({point.find_number("at_s").value_or(0),
                           point.find_number("time_s").value_or(0), point.find_number("power_w"),
                           point.find_number("sm_clock_mhz"), point.find_number("temperature_c")});
  }
  return soak;
}

std::map<std::string, double> health_of(const JsonNode& device, const char* when) {
  const auto health = device.find("health");
  const auto listed = health ? health->find(when) : std::nullopt;
  if (!listed) return {};
  std::map<std::string, double> counts;
  for (const auto& [name, count] : listed->members()) counts[name] = count.number();
  return counts;
}

KernelRecord kernel_from(const JsonNode& node) {
  return {node.at("name").text(),
          node.find_number("time_s").value_or(0),
          node.counts_of("grid"),
          node.counts_of("block"),
          node.count_or("registers", 0),
          node.count_or("shared_bytes", 0),
          node.count_or("spill_bytes", 0),
          node.find_number("occupancy").value_or(0),
          node.find_number("device_share").value_or(1)};
}

Result result_from(const JsonNode& node) {
  Result result{case_from(node), enumerator(node.at("status"), Status::unverified),
                node.text_or("message")};
  result.artifacts = texts_of(node, "artifacts");
  if (const auto metrics = node.find("metrics")) {
    for (const auto& [name, value] : metrics->members()) {
      if (!value.is_null()) result.metrics[name] = value.number();
    }
  }
  if (const auto accuracy = node.find("accuracy")) result.accuracy = accuracy_from(*accuracy);
  if (const auto work = node.find("work")) result.work = work_from(*work);
  result.warnings = warnings_of(node);
  if (const auto time = node.find("time")) {
    result.time = timing_from(*time);
    result.time->clock = clock_of(*time, result);
  }
  for (const JsonNode& each : node.items_of("kernels")) result.kernels.push_back(kernel_from(each));
  if (const auto soak = node.find("soak")) result.soak = soak_from(*soak);
  result.arrays = node.text_or("arrays");
  result.title = node.text_or("title");
  if (const auto calls = node.find("calls_checked")) result.calls_checked = calls->count();
  if (const auto alike = node.find("deterministic")) result.deterministic = alike->boolean();
  if (const auto tried = node.find("second_input")) result.second_input = tried->boolean();
  result.plan = node.text_or("plan");
  if (const auto bytes = node.find("scratch_bytes")) result.scratch_bytes = bytes->count();
  if (const auto config = node.find("config")) result.config = params_from(*config);
  for (const JsonNode& each : node.items_of("candidates")) {
    result.candidates.push_back(
        {params_from(each.at("config")), enumerator(each.at("status"), Status::unverified),
         each.text_or("message"), each.find_number("time_s"), each.text_or("plan")});
  }
  return result;
}

Tool tool_from(const JsonNode& node) {
  return {node.text_or("version"), node.text_or("commit"), node.text_or("compiler"),
          node.texts_of("command")};
}

Survey survey_from(const JsonNode& root) {
  Survey survey;
  for (const JsonNode& entry : root.items_of("unavailable")) {
    survey.unavailable.push_back(
        {entry.at("what").text(), entry.text_or("why"), entry.text_or("cure")});
  }
  for (const JsonNode& device : root.items_of("devices")) {
    survey.devices.push_back(device_from(device));
  }
  return survey;
}

}  // namespace

Params params_from(const JsonNode& node) {
  constexpr std::size_t most = 256;
  const auto members = node.members();
  if (members.size() > most) node.fail("more than " + std::to_string(most) + " parameters");
  Params params;
  for (const auto& [name, value] : members) params.set(name, value_from(value));
  return params;
}

Accuracy accuracy_from(const JsonNode& node) {
  Accuracy accuracy{.metric = node.text_or("metric"),
                    .error = node.find_number("error").value_or(not_a_number),
                    .limit = node.find_number("limit").value_or(not_a_number),
                    .max_error = node.find_number("max_error"),
                    .max_limit = node.find_number("max_limit")};
  for (const JsonNode& each : node.items_of("outputs")) {
    accuracy.outputs.push_back(output_from(each));
  }
  return accuracy;
}

Work work_from(const JsonNode& node) {
  const auto certain = node.find("certain_bytes");
  return {.bytes = node.count_or("bytes", 0),
          .flops = node.count_or("flops", 0),
          .type = node.text_or("type"),
          .certain_bytes = certain ? std::optional(certain->count()) : std::nullopt};
}

std::vector<Warning> warnings_of(const JsonNode& node) {
  std::vector<Warning> warnings;
  for (const JsonNode& warning : node.items_of("warnings")) {
    warnings.push_back({warning.at("kind").text(), warning.text_or("message")});
  }
  return warnings;
}

Case case_from(const JsonNode& node) {
  const std::string name = node.at("case").text();
  std::vector<std::string> parts = split(name, '/');
  if (parts.size() != 4) parts.assign(4, "");
  const auto params = node.find("params");
  return {.name = name,
          .workload = node.text_or("workload", parts[0]),
          .params = params ? params_from(*params) : Params(),
          .backend = node.text_or("backend", parts[2]),
          .impl = node.text_or("impl", parts[3]),
          .device = node.text_or("device"),
          .host = node.text_or("host")};
}

DeviceRecord device_from(const JsonNode& node) {
  return {.id = node.at("id").text(),
          .backend = node.text_or("backend"),
          .type = enumerator(node.at("type"), DeviceType::accelerator),
          .name = node.text_or("name"),
          .host = node.text_or("host"),
          .driver = node.text_or("driver"),
          .memory_bytes = node.count_or("memory_bytes", 0),
          .libraries = texts_of(node, "libraries"),
          .ceilings = {.copy_bytes_per_s = node.find_number("copy_bytes_per_s"),
                       .f32_flops_per_s = node.find_number("f32_flops_per_s"),
                       .empty_kernel_s = node.find_number("empty_kernel_s"),
                       .clock_tick_s = node.find_number("clock_tick_s"),
                       .f64_flops_per_s = node.find_number("f64_flops_per_s"),
                       .f16_flops_per_s = node.find_number("f16_flops_per_s"),
                       .upload_bytes_per_s = node.find_number("upload_bytes_per_s"),
                       .download_bytes_per_s = node.find_number("download_bytes_per_s"),
                       .f8_flops_per_s = node.find_number("f8_flops_per_s"),
                       .i8_flops_per_s = node.find_number("i8_flops_per_s")},
          .warnings = warnings_of(node),
          .state = state_of(node),
          .card = node.text_or("uuid"),
          .is_exclusive = node.boolean_or("exclusive", false),
          .pci_bus_id = node.text_or("pci_bus_id"),
          .health_before = health_of(node, "before"),
          .health_after = health_of(node, "after")};
}

Settings settings_from(const JsonNode& node) {
  Settings settings;
  for (const Setting& setting : all_settings()) {
    if (const auto value = node.find(setting.key)) {
      std::visit([&](auto member) { read_setting(*value, settings.*member); }, setting.member);
    }
  }
  return settings;
}

Report report_from(const JsonNode& root) {
  root.require_format(report_format, report_version);
  Survey survey = survey_from(root);
  Report report{.unavailable = std::move(survey.unavailable), .devices = std::move(survey.devices)};
  report.complete = root.boolean_or("complete", false);
  report.label = root.text_or("label");
  report.started = root.text_or("started");
  if (const auto tool = root.find("tool")) report.tool = tool_from(*tool);
  if (const auto settings = root.find("settings")) report.settings = settings_from(*settings);
  if (const auto source = root.find("source")) {
    report.revision = {source->text_or("commit"), source->text_or("branch"),
                       source->text_or("date"), source->boolean_or("dirty", false)};
  }
  report.meta = texts_of(root, "meta");
  for (const JsonNode& result : root.at("results").items()) {
    report.results.push_back(result_from(result));
  }
  return report;
}

Result parse_result(std::string_view json) { return result_from(JsonDocument(json, "").root()); }

Report parse_report(std::string_view json) { return report_from(JsonDocument(json, "").root()); }

Survey parse_survey(std::string_view json) { return survey_from(JsonDocument(json, "").root()); }

Report read_report(const std::filesystem::path& file) {
  return report_from(JsonDocument(file).root());
}

}  // namespace gpugauge
