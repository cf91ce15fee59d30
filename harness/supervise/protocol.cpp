#include "supervise/protocol.hpp"

#include <unistd.h>

#include "report/json_input.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"

namespace gpugauge {
namespace {

Json case_message(const Case& each) {
  Json json = json_of(each);
  json["host"] = each.host;
  return json;
}

Procedure procedure_from(const JsonNode& request) {
  const auto config = request.find("config");
  return {.timed = request.at("timed").boolean(),
          .device = device_from(request.at("device")),
          .writes_artifacts = request.at("writes_artifacts").boolean(),
          .tries_second_input = request.at("second_input").boolean(),
          .config = config ? std::optional(params_from(*config)) : std::nullopt,
          .give_up_above_s = request.find_number("give_up_above_s"),
          .takes_turns = request.at("takes_turns").boolean(),
          .measures_energy = request.at("measures_energy").boolean(),
          .own_processes = request.at("own_processes").count(),
          .explains = request.at("explains").boolean(),
          .soak_s = request.at("soak_s").number()};
}

}  // namespace

std::string survey_request(const std::string& backend) { return json_text({{"survey", backend}}); }

std::string ceilings_request(const DeviceRecord& device, std::size_t own_processes) {
  return json_text({{"ceilings", json_of(device)}, {"own_processes", own_processes}});
}

std::string start_request(Duty duty, const Brief& brief) {
  return json_text({{"start", duty},
                    {"backends", brief.needs.backends},
                    {"workloads", brief.needs.workloads},
                    {"libraries", brief.libraries},
                    {"is_own_judge", brief.is_own_judge}});
}

std::pair<Duty, Brief> parse_start_request(std::string_view request) {
  const JsonDocument document(request, "");
  const JsonNode root = document.root();
  return {static_cast<Duty>(root.at("start").count()),
          {{root.texts_of("backends"), root.texts_of("workloads")},
           root.texts_of("libraries"),
           root.at("is_own_judge").boolean()}};
}

std::string offer_request(std::size_t position) { return json_text({{"offer", position}}); }

std::string load_request(const Case& each, const Procedure& procedure) {
  return json_text({{"load", case_message(each)}, {"second_input", procedure.tries_second_input}});
}

std::string run_request(const Case& each, const Procedure& procedure) {
  return json_text({{"run", case_message(each)},
                    {"timed", procedure.timed},
                    {"device", json_of(procedure.device)},
                    {"writes_artifacts", procedure.writes_artifacts},
                    {"second_input", procedure.tries_second_input},
                    {"config", procedure.config ? params_json(*procedure.config) : Json()},
                    {"give_up_above_s", number_or_null(procedure.give_up_above_s)},
                    {"takes_turns", procedure.takes_turns},
                    {"measures_energy", procedure.measures_energy},
                    {"own_processes", procedure.own_processes},
                    {"explains", procedure.explains},
                    {"soak_s", procedure.soak_s}});
}

std::string precompile_request(const Case& each, const std::vector<Params>& configs) {
  return json_text(
      {{"precompile", case_message(each)}, {"configs", json_list(configs, params_json)}});
}

std::string answer(Measurer& measurer, std::string_view request, const WaitForTurn& wait_for_turn) {
  const JsonDocument document(request, "");
  const auto [verb, subject] = document.root().members().front();
  if (verb == "survey") return survey_json(measurer.machine().survey(subject.text()));
  if (verb == "ceilings") {
    DeviceRecord record = device_from(subject);
    Device& device = measurer.machine().device(record.backend, record.id);
    device.activate();
    measure_ceilings(device, measurer.catalog().registry.matrix_probes,
                     document.root().at("own_processes").count(), record);
    return survey_json({{record}, {}});
  }
  if (verb == "load") {
    const std::optional<Result> result =
        measurer.load(case_from(subject), document.root().at("second_input").boolean());
    return result ? result_json(*result) : std::string(ready_reply);
  }
  if (verb == "precompile") {
    std::vector<Params> configs;
    for (const JsonNode& each : document.root().items_of("configs")) {
      configs.push_back(params_from(each));
    }
    measurer.precompile(case_from(subject), configs);
    return std::string(ready_reply);
  }
  return result_json(
      measurer.run(case_from(subject), procedure_from(document.root()), wait_for_turn));
}

std::string failure_reply(const std::string& message) { return json_text({{"failure", message}}); }

std::optional<std::string> failure_in(std::string_view reply) {
  if (!reply.starts_with(R"({"failure":)")) return std::nullopt;
  return JsonDocument(reply, "").root().at("failure").text();
}

JudgeClient::Ask judge_in_process(const Catalog& catalog, const ProcessOptions& options) {
  return [judge = std::make_shared<Judge>(catalog, options.settings, options.input),
          folder = options.artifact_folder](const std::string& request) {
    return answer_as_judge(*judge, folder, request);
  };
}

std::vector<std::string> child_arguments(const ProcessOptions& options) {
  std::vector<std::string> arguments{std::string(child_command), std::to_string(getpid()),
                                     json_text(json_of(options.settings)), options.input,
                                     options.artifact_folder};
  arguments.insert(arguments.end(), options.plugins.begin(), options.plugins.end());
  return arguments;
}

}  // namespace gpugauge
