// The C interface of harness.so, which python/gpugauge/_harness.py calls.

#include "benchfile/offer.hpp"
#include "catalog/problems.hpp"
#include "catalog/program.hpp"
#include "cli/commands.hpp"
#include "measure/measurer.hpp"
#include "report/report_json.hpp"
#include "supervise/in_process.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

Result measure_offer(const std::string& text) {
  const JsonDocument document(text, "");
  const JsonNode request = document.root();
  Catalog catalog;
  bench_file_from(text).add(session().catalog, catalog.registry);
  return measure_here(catalog, request.at("device").text(), settings_from(request.at("settings")));
}

}  // namespace
}  // namespace gpugauge

#define GPUGAUGE_EXPORT extern "C" __attribute__((visibility("default")))

/// Comes first. `python` and `script` start the command again, as a worker.
GPUGAUGE_EXPORT void gpugauge_connect(gpugauge::python::Answer answer, gpugauge::python::Step step,
                                      const char* python, const char* script,
                                      const char* module_folder) {
  gpugauge::python::connect(answer, step);
  gpugauge::this_program() = {module_folder, {python, script}, /*is_python=*/true};
}

GPUGAUGE_EXPORT void gpugauge_reply(void* sink, const char* text) {
  *static_cast<std::string*>(sink) = text;
}

GPUGAUGE_EXPORT int gpugauge_main(int argc, char** argv) {
  return gpugauge::run_program(argc, argv);
}

/// The result or the failure as JSON, which lasts until the next call.
GPUGAUGE_EXPORT const char* gpugauge_measure(const char* request) {
  static std::string reply;
  try {
    reply = result_json(gpugauge::measure_offer(request));
  } catch (const std::exception& error) {
    reply = gpugauge::failure_reply(error.what());
  }
  return reply.c_str();
}
