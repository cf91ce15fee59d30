#include "supervise/protocol.hpp"

#include <fmt/format.h>

#include <sstream>

#include "report/report_json.hpp"
#include "support/text.hpp"

// Fields are lines, but for the last, which runs to the end: a path may hold any byte.
namespace gpugauge {
namespace {

std::string next_line(std::istream& stream) {
  std::string line;
  std::getline(stream, line);
  return line;
}

/// No ceiling is 0, so 0 can stand for one that was not measured.
std::string ceilings_text(const Ceilings& ceilings) {
  return fmt::format("{}\n{}\n{}\n", ceilings.copy_bytes_per_s.value_or(0),
                     ceilings.f32_flops_per_s.value_or(0), ceilings.empty_kernel_s.value_or(0));
}

Ceilings read_ceilings(std::istream& stream) {
  const auto next = [&stream] {
    const double value = std::stod(next_line(stream));
    return value == 0 ? std::nullopt : std::optional(value);
  };
  return {next(), next(), next()};
}

Survey survey_of(const Catalog& catalog, Measurer& measurer, const std::string& name) {
  for (const Backend& backend : catalog.registry.backends) {
    if (backend.name == name) return measurer.machine().survey(backend);
  }
  return {};
}

}  // namespace

std::string survey_request(const std::string& backend) { return "survey\n" + backend; }

std::string ceilings_request(const DeviceRecord& device) {
  return fmt::format("ceilings\n{}\n{}", device.backend, device.id);
}

Ceilings parse_ceilings_reply(std::string_view reply) {
  std::istringstream stream{std::string(reply)};
  return read_ceilings(stream);
}

std::string load_request(const Result& blank) { return "load\n" + result_json(blank); }

std::string run_request(const Result& blank, const Procedure& procedure) {
  return fmt::format("run\n{}\n{}\n{}\n{}{}", result_json(blank), procedure.timed,
                     procedure.cache == Cache::cold, ceilings_text(procedure.ceilings),
                     procedure.artifact_stem);
}

std::string answer(const Catalog& catalog, Measurer& measurer, std::string_view request) {
  std::istringstream stream{std::string(request)};
  const std::string verb = next_line(stream);
  const std::string subject = next_line(stream);
  if (verb == "survey") return survey_json(survey_of(catalog, measurer, subject));
  if (verb == "ceilings") {
    Device& device = measurer.machine().device(subject, next_line(stream));
    device.activate();
    return ceilings_text(measure_ceilings(device));
  }
  if (verb == "load") return result_json(measurer.load(parse_result(subject)));

  Procedure procedure{.timed = next_line(stream) == "true",
                      .cache = next_line(stream) == "true" ? Cache::cold : Cache::warm,
                      .ceilings = read_ceilings(stream)};
  std::getline(stream, procedure.artifact_stem, '\0');
  return result_json(measurer.run(parse_result(subject), procedure));
}

std::vector<std::string> worker_arguments(const MeasureOptions& options) {
  std::vector<std::string> arguments{std::to_string(options.seed), options.input,
                                     fmt::to_string(options.guard_zones),
                                     fmt::to_string(fmt::join(options.backends, ","))};
  arguments.insert(arguments.end(), options.plugins.begin(), options.plugins.end());
  return arguments;
}

MeasureOptions parse_worker_arguments(const std::vector<std::string>& arguments) {
  MeasureOptions options{.backends = split(arguments.at(3), ','),
                         .seed = std::stoull(arguments.at(0)),
                         .input = arguments.at(1),
                         .guard_zones = arguments.at(2) == "true"};
  options.plugins.assign(arguments.begin() + 4, arguments.end());
  return options;
}

}  // namespace gpugauge
