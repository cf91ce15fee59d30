#include "report/figures.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"

namespace gpugauge {
namespace {

template <class Plain>
Json setting_json(const Plain& value) {
  return value;
}
Json setting_json(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json setting_json(Cache cache) { return name_of(cache); }
Json setting_json(const std::optional<double>& number) { return number_or_null(number); }
Json setting_json(const std::optional<Shard>& shard) {
  return shard ? Json{{"index", shard->index}, {"count", shard->count}} : Json();
}

Json setting_json(const std::vector<PluginFile>& files) {
  return json_list(files, [](const PluginFile& file) -> Json {
    return {{"name", file.name}, {"sha256", file.sha256}};
  });
}

template <class T>
void set_if_known(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

Json soak_json(const Soak& soak) {
  const auto point_json = [](const SoakPoint& point) {
    Json json = {{"at_s", point.at_s}, {"time_s", point.time_s}};
    set_if_known(json, "power_w", point.power_w);
    set_if_known(json, "sm_clock_mhz", point.clock_mhz);
    set_if_known(json, "temperature_c", point.temperature_c);
    return json;
  };
  return {{"seconds", soak.seconds},
          {"calls", soak.calls},
          {"memory_bytes", soak.memory_bytes},
          {"series", json_list(soak.series, point_json)}};
}

Json json_of(const OutputAccuracy& output) {
  Json json = {{"name", output.name},
               {"error", output.error},
               {"limit_used", output.limit_used},
               {"limit", output.limit}};
  if (output.is_limit_stated) json["limit_stated"] = true;
  if (output.atol != 0) json["atol"] = output.atol;
  if (!output.check.empty()) json["check"] = output.check;
  if (!output.note.empty()) json["note"] = output.note;
  if (!output.sample.empty()) {
    json["sample"] = output.sample;
    json["sample_noise"] = output.sample_noise;
  }
  return json;
}

Json json_of(const Timing& timing) {
  Json json;
  if (const auto summary = summarise(timing)) {
    json["median_s"] = summary->median_s;
    json["low_s"] = summary->low_s;
    json["high_s"] = summary->high_s;
  }
  json["setup_s"] = number_or_null(timing.setup_s);
  json["upload_s"] = number_or_null(timing.upload_s);
  json["download_s"] = number_or_null(timing.download_s);
  json["end_to_end_s"] = number_or_null(timing.end_to_end_s);
  set_if_known(json, "plan_s", timing.plan_s);
  if (timing.host_timed) json["host_timed"] = true;
  if (!timing.end_to_end_rounds_s.empty()) json["end_to_end_rounds_s"] = timing.end_to_end_rounds_s;
  json["clock"] = name_of(timing.clock);
  set_if_known(json, "enqueue_s", timing.enqueue_s);
  set_if_known(json, "loop_s", loop_time_of(timing));
  if (!timing.loop_rounds_s.empty()) json["loop_rounds_s"] = timing.loop_rounds_s;
  json["rounds"] = timing.rounds;
  return json;
}

Json json_of(const CardState& state) {
  Json json = state.readings;
  json["throttle_reasons"] = state.throttle_reasons;
  return json;
}

Json json_of(const Unavailable& entry) {
  return {{"what", entry.what}, {"why", entry.why}, {"cure", entry.cure}};
}

Json json_of(const Candidate& candidate) {
  Json json = {{"config", params_json(candidate.config)},
               {"status", name_of(candidate.status)},
               {"message", candidate.message},
               {"time_s", number_or_null(candidate.time_s)}};
  if (!candidate.plan.empty()) json["plan"] = candidate.plan;
  return json;
}

Json json_of(const KernelRecord& kernel) {
  return {{"name", kernel.name},
          {"time_s", kernel.time_s},
          {"grid", kernel.grid},
          {"block", kernel.block},
          {"registers", kernel.registers},
          {"shared_bytes", kernel.shared_bytes},
          {"spill_bytes", kernel.spill_bytes},
          {"occupancy", kernel.occupancy},
          {"device_share", kernel.device_share}};
}

template <class T>
Json list_json(const std::vector<T>& items) {
  return json_list(items, [](const T& item) { return json_of(item); });
}

}  // namespace

Json json_of(const Accuracy& accuracy) {
  Json json = {{"metric", accuracy.metric}, {"error", accuracy.error}, {"limit", accuracy.limit}};
  set_if_known(json, "max_error", accuracy.max_error);
  set_if_known(json, "max_limit", accuracy.max_limit);
  if (!accuracy.outputs.empty()) json["outputs"] = list_json(accuracy.outputs);
  return json;
}

Json json_of(const Work& work) {
  Json json = {{"bytes", work.bytes}, {"flops", work.flops}};
  if (!work.type.empty()) json["type"] = work.type;
  set_if_known(json, "certain_bytes", work.certain_bytes);
  return json;
}

Json json_of(const Warning& warning) {
  return {{"kind", warning.kind}, {"message", warning.message}};
}

Json json_of(const DeviceRecord& device) {
  Json json = {{"id", device.id},
               {"backend", device.backend},
               {"type", name_of(device.type)},
               {"name", device.name},
               {"host", device.host},
               {"driver", device.driver},
               {"memory_bytes", device.memory_bytes},
               {"libraries", device.libraries},
               {"copy_bytes_per_s", number_or_null(device.ceilings.copy_bytes_per_s)},
               {"f32_flops_per_s", number_or_null(device.ceilings.f32_flops_per_s)},
               {"f64_flops_per_s", number_or_null(device.ceilings.f64_flops_per_s)},
               {"f16_flops_per_s", number_or_null(device.ceilings.f16_flops_per_s)},
               {"upload_bytes_per_s", number_or_null(device.ceilings.upload_bytes_per_s)},
               {"download_bytes_per_s", number_or_null(device.ceilings.download_bytes_per_s)},
               {"empty_kernel_s", number_or_null(device.ceilings.empty_kernel_s)},
               {"clock_tick_s", number_or_null(device.ceilings.clock_tick_s)},
               {"state", device.state ? json_of(*device.state) : Json()},
               {"warnings", list_json(device.warnings)}};
  if (!device.card.empty()) json["uuid"] = device.card;
  set_if_known(json, "f8_flops_per_s", device.ceilings.f8_flops_per_s);
  set_if_known(json, "i8_flops_per_s", device.ceilings.i8_flops_per_s);
  if (!device.pci_bus_id.empty()) json["pci_bus_id"] = device.pci_bus_id;
  if (!device.health_before.empty()) json["health"]["before"] = device.health_before;
  if (!device.health_after.empty()) json["health"]["after"] = device.health_after;
  if (device.is_exclusive) json["exclusive"] = true;
  return json;
}

Json json_of(const Settings& settings) {
  Json json;
  for (const Setting& setting : all_settings()) {
    Json value =
        std::visit([&](auto member) { return setting_json(settings.*member); }, setting.member);
    if (!value.is_null()) json[setting.key] = std::move(value);
  }
  return json;
}

Json json_of(const Case& each) {
  return {
      {"case", each.name},       {"workload", each.workload}, {"params", params_json(each.params)},
      {"backend", each.backend}, {"impl", each.impl},         {"device", each.device}};
}

std::string result_json(const Result& result) {
  Json json = json_of(static_cast<const Case&>(result));
  json["host"] = result.host;
  json["status"] = name_of(result.status);
  json["message"] = result.message;
  if (!result.title.empty()) json["title"] = result.title;
  if (!result.arrays.empty()) json["arrays"] = result.arrays;
  if (result.accuracy) json["accuracy"] = json_of(*result.accuracy);
  if (result.work) json["work"] = json_of(*result.work);
  if (!result.warnings.empty()) json["warnings"] = list_json(result.warnings);
  if (!result.artifacts.empty()) json["artifacts"] = result.artifacts;
  set_if_known(json, "calls_checked", result.calls_checked);
  set_if_known(json, "deterministic", result.deterministic);
  set_if_known(json, "second_input", result.second_input);
  if (!result.plan.empty()) json["plan"] = result.plan;
  set_if_known(json, "scratch_bytes", result.scratch_bytes);
  if (result.config) json["config"] = params_json(*result.config);
  if (!result.candidates.empty()) json["candidates"] = list_json(result.candidates);
  if (!result.kernels.empty()) json["kernels"] = list_json(result.kernels);
  if (result.soak) json["soak"] = soak_json(*result.soak);
  if (!result.metrics.empty()) json["metrics"] = result.metrics;
  if (result.time) json["time"] = json_of(*result.time);
  return json_text(json);
}

std::string report_json(const Report& report, std::span<const std::string> result_lines) {
  Json head = {{"format", report_format},
               {"version", report_version},
               {"complete", report.complete},
               {"label", report.label},
               {"started", report.started},
               {"tool",
                {{"version", report.tool.version},
                 {"commit", report.tool.commit},
                 {"compiler", report.tool.compiler},
                 {"command", report.tool.command}}},
               {"settings", json_of(report.settings)},
               {"unavailable", list_json(report.unavailable)},
               {"devices", list_json(report.devices)}};
  if (const auto& source = report.revision) {
    head["source"] = {{"commit", source->commit},
                      {"branch", source->branch},
                      {"date", source->date},
                      {"dirty", source->dirty}};
  }
  if (!report.meta.empty()) head["meta"] = report.meta;
  return report_text(head, result_lines);
}

std::string report_text(const Json& head, std::span<const std::string> result_lines) {
  std::string text = json_text(head, 2);
  text.erase(text.rfind('\n'));
  text += ",\n  \"results\": [";
  for (const std::string& line : result_lines) {
    text += &line == result_lines.data() ? "\n    " : ",\n    ";
    text += line;
  }
  return text += "\n  ]\n}\n";
}

std::string report_json(const Report& report) {
  std::vector<std::string> lines;
  lines.reserve(report.results.size());
  for (const Result& result : report.results) lines.push_back(result_json(result));
  return report_json(report, lines);
}

std::string as_utf8(const std::string& text) { return Json::parse(json_text(text)); }

std::string survey_json(const Survey& survey) {
  const Json json = {{"devices", list_json(survey.devices)},
                     {"unavailable", list_json(survey.unavailable)}};
  return json_text(json, 2) + "\n";
}

}  // namespace gpugauge
