// The C interface of harness.so, which python/gpugauge/_harness.py calls.

#include "bench/offer.hpp"
#include "catalog/problems.hpp"
#include "catalog/program.hpp"
#include "cli/commands.hpp"
#include "measure/measurer.hpp"
#include "report/report_json.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

void add_offer(const JsonNode& offer, const Catalog& catalog, Registry& plugins) {
  for (const JsonNode& each : offer.items_of("workloads")) plugins.add(bench_workload(each));
  for (const JsonNode& each : offer.items_of("implementations")) {
    const Workload* joined = nullptr;
    for (const Registry* registry : {&catalog.registry, &std::as_const(plugins)}) {
      for (const Workload& workload : registry->workloads) {
        if (workload.name == each.at("workload").text()) joined = &workload;
      }
    }
    plugins.add(bench_implementation(each, joined, catalog));
  }
}

std::vector<std::string> load_bench_file(const std::string& file, const Catalog& catalog,
                                         Registry& plugins) {
  const auto offer = python::ask({{"verb", "load"}, {"file", file}});
  add_offer(offer->root(), catalog, plugins);
  std::vector<std::string> files;
  for (const JsonNode& each : offer->root().items_of("files")) files.push_back(each.text());
  return files;
}

/// What `gg.measure` keeps between calls: opening a device takes far longer than measuring.
struct Session {
  Catalog catalog = load_catalog({}, {"none"});
  std::shared_ptr<Machine> machine = std::make_shared<Machine>(catalog);
};

Result measure_here(const JsonNode& request) {
  // Never destroyed, since the drivers may be gone by then.
  static Session& session = *new Session;
  Catalog catalog;
  add_offer(request, session.catalog, catalog.registry);
  const Implementation& only = catalog.registry.implementations.at(0);
  const Case each{.name = only.workload + "//" + only.backend + "/" + only.name,
                  .workload = only.workload,
                  .backend = only.backend,
                  .impl = only.name,
                  .device = request.at("device").text(),
                  .host = host_name()};
  Measurer measurer(catalog, {.settings = settings_from(request.at("settings"))}, session.machine);
  const std::optional<Result> early = measurer.load(each, /*with_second_input=*/false);
  return early ? *early : measurer.run(each, {.tries_second_input = false});
}

}  // namespace
}  // namespace gpugauge

#define GPUGAUGE_EXPORT extern "C" __attribute__((visibility("default")))

/// Comes first. `python` and `script` start the command again, as a worker.
GPUGAUGE_EXPORT void gpugauge_connect(gpugauge::python::Answer answer, gpugauge::python::Step step,
                                      const char* python, const char* script,
                                      const char* module_folder) {
  gpugauge::python::connect(answer, step);
  gpugauge::this_program() = {module_folder, {python, script}, gpugauge::load_bench_file};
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
    reply = result_json(gpugauge::measure_here(gpugauge::JsonDocument(request, "").root()));
  } catch (const std::exception& error) {
    reply = gpugauge::failure_reply(error.what());
  }
  return reply.c_str();
}
